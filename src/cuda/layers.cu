// Fully connected layers, forward and back. Matrices are row by row, with fewer than 2^29 numbers.
// Each number has one writer and each sum a fixed order, so results repeat bit for bit.
// Kernels.java has the same THREADS, TILE and STRIP.

constexpr int THREADS = 256;  // In every block.
constexpr int TILE = 64;      // A block's part of a product is TILE by TILE,
constexpr int SIDE = 16;      // among SIDE by SIDE threads,
constexpr int EACH = 4;       // each with EACH by EACH numbers in its registers.
constexpr int DEPTH = 16;     // The terms of each sum that shared memory holds at a time.
constexpr int STRIP = 32;     // The columns that a block adds up.
static_assert(SIDE * SIDE == THREADS && SIDE * EACH == TILE, "the threads must cover a tile");

// Padded, so that threads that write down a column meet in no bank.
using Panel = float[DEPTH][TILE + 1];

// Unlike max, this passes a NaN on.
DEVICE float relu(float x) { return x < 0 ? 0 : x; }

// Copies the terms from `term` on of the lines from `line` on, with zeros past the edges. A line is
// a row of the matrix if ROWS, and else a column. Neighbouring threads read neighbouring numbers.
template <bool ROWS>
DEVICE void load(Panel& panel, In matrix, int lines, int terms, int line, int term) {
#pragma unroll
  for (int turn = 0; turn < TILE * DEPTH / THREADS; turn++) {
    int at = turn * THREADS + this_thread();
    int l = ROWS ? at / DEPTH : at % TILE;
    int t = ROWS ? at % DEPTH : at / TILE;
    bool inside = line + l < lines && term + t < terms;
    panel[t][l] =
        inside ? matrix[ROWS ? (line + l) * terms + term + t : (term + t) * lines + line + l] : 0;
  }
}

// Calls finish(i, j, sum) with the dot product of line i of a and line j of b, for this block's
// tile of the m by n results. Lines have k terms.
template <bool A_ROWS, bool B_ROWS, class Finish>
DEVICE void product(int m, int n, int k, In a, In b, Finish finish) {
  SHARED Panel left, right;
  int across = (n + TILE - 1) / TILE;
  int top = this_block() / across * TILE;
  int first = this_block() % across * TILE;
  int y = this_thread() / SIDE;
  int x = this_thread() % SIDE;
  float sums[EACH][EACH] = {};
  for (int term = 0; term < k; term += DEPTH) {
    load<A_ROWS>(left, a, m, k, top, term);
    load<B_ROWS>(right, b, n, k, first, term);
    barrier();
    for (int t = 0; t < DEPTH; t++) {
#pragma unroll
      for (int i = 0; i < EACH; i++) {
#pragma unroll
        for (int j = 0; j < EACH; j++) {
          sums[i][j] += left[t][y + i * SIDE] * right[t][x + j * SIDE];
        }
      }
    }
    barrier();
  }
#pragma unroll
  for (int i = 0; i < EACH; i++) {
#pragma unroll
    for (int j = 0; j < EACH; j++) {
      int row = top + y + i * SIDE;
      int column = first + x + j * SIDE;
      if (row < m && column < n) finish(row, column, sums[i][j]);
    }
  }
}

KERNEL rectify(int count, Out x) {
  int at = this_block() * THREADS + this_thread();
  if (at < count) x[at] = relu(x[at]);
}

// y = x w + bias, through ReLU if `rectified`.
KERNEL forward(int rows, int inputs, int outputs, int rectified, In x, In w, In bias, Out y) {
  product<true, false>(rows, outputs, inputs, x, w, [&](int row, int output, float sum) {
    float value = sum + bias[output];
    y[row * outputs + output] = rectified ? relu(value) : value;
  });
}

// dw = x' dy
KERNEL weight_gradient(int rows, int inputs, int outputs, In x, In dy, Out dw) {
  product<false, false>(inputs, outputs, rows, x, dy, [&](int input, int output, float sum) {
    dw[input * outputs + output] = sum;
  });
}

// dx = dy w', and if x was `rectified`, nothing for the units that ReLU shut off.
KERNEL input_gradient(int rows, int inputs, int outputs, int rectified, In x, In w, In dy, Out dx) {
  product<true, true>(rows, inputs, outputs, dy, w, [&](int row, int input, float sum) {
    int at = row * inputs + input;
    dx[at] = rectified && !(x[at] > 0) ? sum * x[at] : sum;
  });
}

// The sums of dy's columns.
KERNEL bias_gradient(int rows, int outputs, In dy, Out db) {
  constexpr int BANDS = THREADS / STRIP;
  SHARED float parts[BANDS][STRIP];
  int band = this_thread() / STRIP;
  int x = this_thread() % STRIP;
  int output = this_block() * STRIP + x;
  float sum = 0;
  for (int row = band; row < rows && output < outputs; row += BANDS) {
    sum += dy[row * outputs + output];
  }
  parts[band][x] = sum;
  barrier();
  if (band == 0 && output < outputs) {
    for (int other = 1; other < BANDS; other++) sum += parts[other][x];
    db[output] = sum;
  }
}
