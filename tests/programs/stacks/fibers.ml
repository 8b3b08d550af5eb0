(* Two functions reach the same C routine, and [large] does nine times the work of [small].
   Then OCaml code runs in a fiber within a fiber, and calls C from there. *)
open Effect.Deep

let[@inline never] digest text rounds =
  let length = ref 0 in
  for _ = 1 to rounds do length := !length + String.length (Digest.string text) done;
  !length

let long = String.make 900_000 'x' and short = String.make 100_000 'x'
let[@inline never] large () = digest long 20 + 1
let[@inline never] small () = digest short 20 + 1

let[@inline never] inner_work () =
  let sum = ref 0 in
  for i = 1 to 3_000_000 do sum := !sum + Hashtbl.hash (i, i) + List.length (List.init 5 Fun.id) done;
  !sum

let in_fiber work = try_with work () { effc = (fun _ -> None) }
let[@inline never] outer_work () = in_fiber inner_work + 1

let () =
  let sum = ref 0 in
  if Sys.argv.(1) = "split" then for _ = 1 to 30 do sum := !sum + small () + large () done
  else sum := in_fiber outer_work;
  print_int !sum
