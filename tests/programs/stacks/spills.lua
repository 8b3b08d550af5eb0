local function spin(rounds)
  local a = 1
  for i = 1, rounds do a = (a * 31 + i) % 1000003 end
  return a
end

-- It has more values than registers, so its traces grow the frame.
local function spill(rounds)
  local a, b, c, d, e, f, g, h, j, k, l, m, n, o, p, q, r, s, t = 1, 2, 3, 4, 5, 6, 7, 8, 9, 1, 2, 3, 4, 5, 6, 7, 8, 9, 1
  for i = 1, rounds do
    a, b, c, d, e, f, g, h, j = b + i, c * 0.5, d + a, e - b, f * 0.5, g + d, h - e, j * 0.5, math.sin(k)
    k, l, m, n, o, p, q, r, s, t = l + 1, m * 0.5, n + 2, o - 1, p * 0.5, q + 1, r - 2, s * 0.5, t + 1, i
  end
  return a + b + c + d + e + f + g + h + j + k + l + m + n + o + p + q + r + s + t
end

-- Each branch gets a trace of its own.
local function branch(rounds)
  local a = 0
  for i = 1, rounds do
    if i % 3 == 0 then a = math.cos(a) elseif i % 5 == 0 then a = #tostring(i) else a = a + 1 end
  end
  return a
end

for _, work in ipairs({spin, spill, branch}) do
  local finish = os.clock() + 0.2
  repeat work(20000) until os.clock() > finish
end
