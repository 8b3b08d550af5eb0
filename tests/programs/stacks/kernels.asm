; Routines without unwind tables, in the styles of numerical and media libraries. Each takes a number of rounds.
default rel
section .text

%macro ROUTINE 1
	align 16
	global %1:function hidden
%1:
%endmacro

%macro SPIN 0
	mov rcx, rdi
%%again:
	paddb xmm0, xmm1
	dec rcx
	jnz %%again
%endmacro

ROUTINE uses_rbp_for_data
	push rbx
	push rbp
	sub rsp, 40
	mov rbp, rdi
.row:
	paddb xmm0, xmm1
	dec rbp
	jnz .row
	add rsp, 40
	pop rbp
	pop rbx
	ret

; Its caller's frame pointer stays in place, and leads past that caller.
ROUTINE leaves_rbp
	push rbx
	SPIN
	pop rbx
	ret

ROUTINE realigns_by_register
	push rbx
	mov rbx, rsp
	sub rsp, 1000
	and rsp, -1024
	SPIN
	mov rsp, rbx
	pop rbx
	ret

ROUTINE realigns_by_slot
	push rbp
	mov rax, rsp
	and rsp, -64
	sub rsp, 192
	mov [rsp + 128], rax
	xor eax, eax
	xor ebp, ebp
	call .inner
	mov rsp, [rsp + 128]
	pop rbp
	ret
.inner:
	SPIN
	ret

ROUTINE has_several_exits
	test rdi, rdi
	jz .at_once
	push r12
	js .early
	push r13
	SPIN
	pop r13
	pop r12
	ret
.early:
	pop r12
.at_once:
	ret

ROUTINE makes_tail_call
	push rbx
	SPIN
	pop rbx
	jmp is_tail_called

ROUTINE is_tail_called
	sub rsp, 24
	SPIN
	add rsp, 24
	ret

; No jump names the cases, and the first leaves only by the table too.
ROUTINE uses_jump_table
	push rbx
	push r14
	lea rbx, [cases]
	SPIN
	movsxd rax, dword [rbx]
	add rax, rbx
	jmp rax
.first:
	SPIN
	movsxd rax, dword [rbx + 4]
	add rax, rbx
	jmp rax
.second:
	SPIN
	pop r14
	pop rbx
	ret

extern called_back
ROUTINE calls_back
	push rbp
	mov rbp, -1
	call called_back
	pop rbp
	ret

; Its frame is never written to, so it holds the return addresses that earlier calls left.
ROUTINE runs_over_old_frames
	sub rsp, 1024
	SPIN
	add rsp, 1024
	ret

; The same, but how far it has moved the stack pointer is not in the instructions.
ROUTINE hides_its_frame
	sub rsp, [frame_size]
	SPIN
	add rsp, [frame_size]
	ret

section .rodata
cases:
	dd uses_jump_table.first - cases, uses_jump_table.second - cases

section .data
frame_size:
	dq 1024

section .note.GNU-stack noalloc noexec nowrite progbits
