// The two calls that a real driver lacks, through which package sim steers and watches this one.
#include "races.h"
#include "simt.h"
#include "state.h"

namespace {

int64_t& variable(const std::string& name) {
  static const std::map<std::string, int64_t*> all = {
      {"devices", &sim::settings.devices},
      {"major", &sim::settings.major},
      {"minor", &sim::settings.minor},
      {"driver", &sim::settings.driver},
      {"memory", &sim::settings.memory},
      {"busy", &sim::settings.busy},
      {"stolen", &sim::settings.stolen},
      {"failCall", &sim::settings.failCall},
      {"failLaunch", &sim::settings.failLaunch},
      {"wrongReciprocals", &sim::planted.wrongReciprocals},
      {"noWarpBarriers", &sim::planted.noWarpBarriers},
      {"calls", &sim::counters.calls},
      {"launches", &sim::counters.launches},
      {"pitchedCopies", &sim::counters.pitchedCopies},
      {"moduleLoads", &sim::counters.moduleLoads},
      {"opened", &sim::counters.opened},
      {"allocations", &sim::counters.allocations},
  };
  return *all.at(name);
}

}  // namespace

extern "C" void simSet(const char* name, int64_t value) {
  const std::lock_guard<std::mutex> held(sim::lock);
  variable(name) = value;
}

extern "C" int64_t simGet(const char* name) {
  const std::lock_guard<std::mutex> held(sim::lock);
  const std::string wanted = name;
  if (wanted == "findsRaces") return sim::races::watching();
  if (wanted != "held" && wanted != "pending") return variable(wanted);
  int64_t objects = sim::abandoned, pending = 0;
  for (const CUctx_st& ctx : sim::contexts) {
    objects += std::max(ctx.retained - 1, 0) + ctx.objects();
    for (CUstream stream : ctx.streams) pending += ctx.sticky ? 0 : stream->queue->pending.size();
  }
  return wanted == "held" ? objects : pending;
}
