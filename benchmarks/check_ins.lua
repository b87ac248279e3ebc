-- For wrk: a check-in at a random checkpoint, in the shape that Watchclock or Pushgateway takes.
local prepared = {}

function init(arguments)
  local shape, checkpoints, boxes = arguments[1], tonumber(arguments[2]), tonumber(arguments[3])
  for n = 0, checkpoints - 1 do
    if shape == "pushgateway" then
      prepared[n + 1] = wrk.format("POST", "/metrics/job/patrol/checkpoint/p" .. n, {}, "patrol_visit 1\n")
    else
      local path = "/e/box" .. n % boxes .. "-token-0123456789"
      -- Badges, since presses that come this fast would be one held input and not a visit each.
      local body = '{"source":"p' .. n .. '","kind":"access"}'
      prepared[n + 1] = wrk.format("POST", path, { ["Content-Type"] = "application/json" }, body)
    end
  end
end

function request()
  return prepared[math.random(#prepared)]
end
