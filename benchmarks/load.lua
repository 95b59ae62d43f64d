-- wrk's side of benchmarks/wrk.py: fills in a request template, and checks every answer.

local ffi = require("ffi")
ffi.cdef([[
  typedef struct { long seconds; long nanoseconds; } timespec;
  int clock_gettime(int clock, timespec *time);
]])
local MONOTONIC = ffi.os == "OSX" and 6 or 1
local clock = ffi.new("timespec")

local function now()
  ffi.C.clock_gettime(MONOTONIC, clock)
  return tonumber(clock.seconds) + tonumber(clock.nanoseconds) / 1e9
end

-- Splits "a${x}b" once, so that each request costs one concatenation.
local function compile(template)
  local parts, slots = {}, {}
  for text, name in (template .. "${}"):gmatch("(.-)%${(%w*)}") do
    parts[#parts + 1] = text
    if name ~= "" then
      parts[#parts + 1] = ""
      slots[#parts] = name
    end
  end
  return function(values)
    for index, name in pairs(slots) do parts[index] = values[name] end
    return table.concat(parts)
  end
end

local plan, head, body, started, ended, sent_at
local values, latencies = {}, {}
local sent, answered, shed, wrong, tried, sending = 0, 0, 0, 0, false, true

local function pick(list, n) return list[n % #list + 1] end

-- The same series and number always give the same person and key. Multiplying by an odd
-- number scatters them over the indexes, as real keys and emails are, with no repeats.
local function fill(n)
  local scattered = n * 2654435761 % 4294967296
  local hex = bit.tohex(scattered)
  values.first = pick(plan.first_names, scattered)
  values.last = pick(plan.last_names, n)
  values.unique = hex .. plan.series
  values.email = ("%s.%s@%s"):format(values.last:lower(), values.unique, pick(plan.domains, n))
  values.phone = ("(%s) %d-%04d"):format(pick(plan.area_codes, n), 200 + scattered % 797, n % 10000)
  values.address = (1 + scattered % 9973) .. " " .. pick(plan.streets, n)
  values.key = hex .. "-0000-4000-8000-" .. plan.series
  values.fresh = bit.tohex(sent * 2654435761 % 4294967296) .. plan.run
  values.item = pick(plan.items, n)
  local content = body(values)
  values.length = #content
  return head(values) .. content
end

function init(args)
  plan = dofile(args[1])
  head, body = compile(plan.head), compile(plan.body)
end

function request()
  -- wrk asks for one request before it connects, to see that it parses, and drops it.
  if not tried then
    tried = true
    return fill(0)
  end
  -- An empty request leaves its connection idle. So no write is abandoned in flight, and the
  -- rows stored must equal the answers exactly.
  if not sending then return "" end
  local text = fill(sent % plan.cycle)
  sent, sent_at = sent + 1, now()
  started = started or sent_at
  sending = sent < plan.count
  return text
end

function response(status, headers, content)
  local time = now()
  answered = answered + 1
  local is_shed = plan.overloads and status == 503 and headers["retry-after"]
  -- A round ends with its last counted answer, since a 503 may be held back a second longer.
  if not is_shed then ended = time end
  if is_shed then
    shed = shed + 1
  elseif status ~= plan.status or not content:find(plan.contains, 1, true) then
    wrong = wrong + 1
    if wrong == 1 then print("wrong", status .. " " .. content:sub(1, 300):gsub("%s", " ")) end
  elseif plan.keep then
    print("kept", content:match('"id": ?"(.-)"'), headers["x-request-id"])
  end
  if plan.connections == 1 then latencies[answered] = time - sent_at end
  if time - started >= plan.seconds then sending = false end
  if not sending and answered == sent then
    if #latencies > 0 then print("latencies", table.concat(latencies, " ")) end
    print("drained", answered - shed, wrong, ended - started)
    io.stdout:flush()
  end
end

function done(summary, latency)
  local errors = summary.errors
  local broken = errors.connect + errors.read + errors.write + errors.timeout
  print("done", latency:percentile(50) / 1000, latency:percentile(99) / 1000, broken)
end
