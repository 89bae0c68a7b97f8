// Runs kernels on the host. Defines what src/cuda/device.h defines, so that they compile unchanged.
// A block's threads are fibres of the calling thread, which give way to one another at a barrier.
#pragma once

#include <setjmp.h>
#include <ucontext.h>

#include <cstddef>
#include <functional>
#include <type_traits>
#include <vector>

#define KERNEL static void
#define DEVICE static inline
#define METHOD
#define SHARED static

static bool out_of_bounds;

// An argument that knows where its allocation ends.
template <class Number>
struct Array {
  Number* numbers;
  size_t count;

  Number& operator[](int at) const {
    static std::remove_const_t<Number> nowhere;
    if (at >= 0 && size_t(at) < count) return numbers[at];
    out_of_bounds = true;
    return nowhere;
  }
};
using In = Array<const float>;
using Out = Array<float>;
using DoublesIn = Array<const double>;
using DoublesOut = Array<double>;

namespace machine {

constexpr int MAX_THREADS = 1024;
constexpr size_t STACK_BYTES = 32 << 10;

// Unlike swapcontext, _longjmp makes no system call, so the first is only used to start a fibre.
struct Fibre {
  jmp_buf place;
  bool finished;
};
static Fibre fibres[MAX_THREADS];
static int started, block, thread;
static jmp_buf scheduler;
static const std::function<void()>* kernel;

__attribute__((noinline)) static void pass(jmp_buf from, jmp_buf to) {
  if (!_setjmp(from)) _longjmp(to, 1);
}

static void live() {
  while (true) {
    pass(fibres[thread].place, scheduler);
    (*kernel)();
    fibres[thread].finished = true;
  }
}

__attribute__((noinline)) static void start_fibre() {
  static ucontext_t context;
  getcontext(&context);
  context.uc_stack = {new char[STACK_BYTES], 0, STACK_BYTES};
  makecontext(&context, live, 0);
  thread = started++;
  if (!_setjmp(scheduler)) setcontext(&context);
}

// Returns false if some threads of a block ended while others waited at a barrier. Odd blocks run
// their threads backwards, so that a missing barrier shows whichever way the data flows.
static bool run(int blocks, int threads, const std::function<void()>& work) {
  while (started < threads) start_fibre();
  kernel = &work;
  bool together = true;
  for (block = 0; block < blocks; block++) {
    for (int i = 0; i < threads; i++) fibres[i].finished = false;
    for (int finished = 0; finished < threads;) {
      for (int i = 0; i < threads; i++) {
        thread = block % 2 ? threads - 1 - i : i;
        if (fibres[thread].finished) continue;
        pass(scheduler, fibres[thread].place);
        finished += fibres[thread].finished;
      }
      together &= finished == 0 || finished == threads;
    }
  }
  return together;
}

}  // namespace machine

DEVICE int this_block() { return machine::block; }
DEVICE int this_thread() { return machine::thread; }
DEVICE void barrier() { machine::pass(machine::fibres[machine::thread].place, machine::scheduler); }
