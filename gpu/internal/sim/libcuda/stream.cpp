// Streams and events. Work runs as late as the driver's rules allow: only when the host waits for it, or
// for something that was ordered after it. So a missing wait always shows.
#include "state.h"

namespace {

sim::Mark end(CUstream stream) {
  return {stream->queue, stream->queue->done + stream->queue->pending.size()};
}

bool reached(const sim::Mark& mark) { return mark.queue->done >= mark.count; }

}  // namespace

void sim::reach(const Mark& mark) {
  while (mark.queue && !reached(mark)) {
    const std::function<void()> work = std::move(mark.queue->pending.front());
    mark.queue->pending.pop_front();
    work();
    mark.queue->done++;
  }
}

void sim::enqueue(CUcontext ctx, CUstream stream, std::function<void()> work) {
  stream->queue->pending.push_back([ctx, work = std::move(work)] {
    if (!ctx->sticky) work();
  });
}

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  ENTER_CONTEXT();
  REQUIRE(flags == CU_STREAM_NON_BLOCKING, CUDA_ERROR_INVALID_VALUE);
  ctx->streams.insert(*stream = new CUstream_st);
  return CUDA_SUCCESS;
}

// The real driver would let pending work finish, perhaps on memory that is freed next.
CUresult cuStreamDestroy(CUstream stream) {
  ENTER_TO_FREE();
  REQUIRE(ctx->streams.count(stream), CUDA_ERROR_INVALID_HANDLE);
  REQUIRE(stream->queue->pending.empty(), CUDA_ERROR_ILLEGAL_STATE);
  ctx->streams.erase(stream);
  delete stream;
  return CUDA_SUCCESS;
}

// It fails only after the work is done, as a real one does.
CUresult cuStreamSynchronize(CUstream stream) {
  ENTER_TO_FREE();
  REQUIRE(ctx->streams.count(stream), CUDA_ERROR_INVALID_HANDLE);
  sim::reach(end(stream));
  return sim::injected() ? CUDA_ERROR_UNKNOWN : ctx->sticky;
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
  ENTER_CONTEXT();
  REQUIRE(flags == 0, CUDA_ERROR_INVALID_VALUE);
  REQUIRE(ctx->streams.count(stream) && ctx->events.count(event), CUDA_ERROR_INVALID_HANDLE);
  sim::enqueue(ctx, stream, [mark = event->mark] { sim::reach(mark); });
  return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent* event, unsigned flags) {
  ENTER_CONTEXT();
  ctx->events.insert(*event = new CUevent_st{!(flags & CU_EVENT_DISABLE_TIMING), {}, {}});
  return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent event) {
  ENTER_TO_FREE();
  REQUIRE(ctx->events.erase(event), CUDA_ERROR_INVALID_HANDLE);
  delete event;
  return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  ENTER_CONTEXT();
  REQUIRE(ctx->streams.count(stream) && ctx->events.count(event), CUDA_ERROR_INVALID_HANDLE);
  event->time = std::make_shared<std::chrono::steady_clock::time_point>();
  sim::enqueue(ctx, stream, [time = event->time] { *time = std::chrono::steady_clock::now(); });
  event->mark = end(stream);
  return CUDA_SUCCESS;
}

CUresult cuEventSynchronize(CUevent event) {
  ENTER_CONTEXT();
  REQUIRE(ctx->events.count(event), CUDA_ERROR_INVALID_HANDLE);
  sim::reach(event->mark);
  return ctx->sticky;
}

// This is the time that the simulation took. It says nothing about a card.
CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent stop) {
  ENTER_CONTEXT();
  for (CUevent event : {start, stop}) {
    REQUIRE(ctx->events.count(event) && event->timed && event->time, CUDA_ERROR_INVALID_HANDLE);
    REQUIRE(reached(event->mark), CUDA_ERROR_NOT_READY);
  }
  *milliseconds = std::chrono::duration<float, std::milli>(*stop->time - *start->time).count();
  return CUDA_SUCCESS;
}
