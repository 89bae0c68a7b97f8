// What the kernels use of CUDA, spelled for clang with no CUDA toolkit. The tests' stand-in for the
// driver defines the same names for the host.
#pragma once

#define KERNEL extern "C" __attribute__((global)) void
#define DEVICE static __attribute__((device, always_inline)) inline
#define METHOD __attribute__((device, always_inline))
#define SHARED __attribute__((shared))

// Arrays in the device's memory. What a launch writes overlaps no other argument.
using In = const float* __restrict__;
using Out = float* __restrict__;
using DoublesIn = const double* __restrict__;
using DoublesOut = double* __restrict__;

// Grids and blocks have one dimension.
DEVICE int this_block() { return __nvvm_read_ptx_sreg_ctaid_x(); }
DEVICE int this_thread() { return __nvvm_read_ptx_sreg_tid_x(); }
DEVICE void barrier() { __syncthreads(); }
