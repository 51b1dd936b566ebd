import { AWAITED } from '../manifest/annotations';

export type Awaited = 'nothing' | 'all-but-last-wave' | 'everything';

/** Argo CD runs this without Lua's string library. */
export const HEALTH_CHECK = `local status = obj.status or {}
local health = (status.health or {}).status or "Progressing"
local sync = status.sync or {}
local operation = status.operationState or {}
local awaited = (obj.metadata.annotations or {})["${AWAITED}"]
local summary = (sync.status or "Unknown") .. ", " .. health

local function report(state, message)
  return { status = state, message = message or summary }
end

local function revisionOf(result)
  return result.revision or table.concat(result.revisions or {}, ",")
end

-- An object that has left Git but is kept is no reason to wait.
local function isSynced()
  if sync.status ~= "OutOfSync" then return sync.status == "Synced" end
  local kept = false
  for _, resource in ipairs(status.resources or {}) do
    if resource.requiresPruning then
      kept = true
    elseif resource.status ~= nil and resource.status ~= "Synced" then
      return false
    end
  end
  return kept
end

if awaited == "nothing" then return report("Healthy", "Nothing waits for this Application, which is " .. summary) end

-- Degraded fails the parent's sync, whose retry can then take a newer commit. Progressing would hold it.
for _, condition in ipairs(status.conditions or {}) do
  if condition.type == "InvalidSpecError" or condition.type == "ComparisonError" then return report("Degraded", condition.message) end
end
if obj.operation ~= nil or operation.phase == "Running" or operation.phase == "Terminating" then
  local isRetry = operation.phase == "Running" and (operation.retryCount or 0) > 0
  return report(isRetry and "Degraded" or "Progressing", operation.message)
end
local failed = operation.phase == "Failed" or operation.phase == "Error"
if failed and (not isSynced() or revisionOf(operation.syncResult or {}) == revisionOf(sync)) then return report("Degraded", operation.message) end
if not isSynced() then return report(health == "Degraded" and health or "Progressing") end

-- A sync that succeeded has seen every wave but the last turn healthy.
if awaited == "all-but-last-wave" then return report("Healthy") end
if health == "Missing" or health == "Unknown" then return report("Progressing") end
return report(health)
`;
