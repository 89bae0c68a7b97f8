// The three matrix products of a fully connected layer, as one kernel in three sizes of tile, and last
// a product of doubles.
// Matrices are row by row, with fewer than 2^29 numbers. A layer's weights w, and their gradient
// dw, have the bias as one more row. Each number has one writer, and each sum takes its terms in
// order, so results repeat bit for bit and do not depend on the size of tile.

// Kernels.java has the same THREADS, values of Product and sizes of tile.
constexpr int THREADS = 256;
enum Product {
  FORWARD,          // c = a b + bias, through ReLU if `rectified`. a is x, and b is w.
  WEIGHT_GRADIENT,  // c = a' b, and under it the sums of b's columns. a is x, and b is dy.
  INPUT_GRADIENT,   // c = a b', less the units of x that ReLU shut off. a is dy, and b is w.
};

constexpr int SIDE = 16;  // A block's threads form a square.

// The next DEPTH terms of TILE lines of a matrix, on their way to shared memory. A line is a row of
// the matrix or a column. Either way a warp reads whole sectors, and writes to 32 different banks.
template <int TILE, int DEPTH>
struct Panel {
  static constexpr int LOADS = TILE * DEPTH / THREADS;  // By each thread.
  using Shared = float[DEPTH][TILE + 4];

  In matrix;
  int lines, terms, first_line;
  bool by_rows;
  int line = by_rows ? this_thread() / 8 : this_thread() % 32;
  int term = by_rows ? this_thread() % 8 : this_thread() / 32;
  float fetched[LOADS] = {};

  METHOD int line_of(int load) const { return line + load / (DEPTH / 8) * 32; }
  METHOD int term_of(int load) const { return term + load % (DEPTH / 8) * 8; }

  // Gives zeros past the matrix's edges.
  METHOD void fetch(int first_term) {
#pragma unroll
    for (int load = 0; load < LOADS; load++) {
      int l = first_line + line_of(load);
      int t = first_term + term_of(load);
      fetched[load] = l < lines && t < terms ? matrix[l * (by_rows ? terms : 1) + t * (by_rows ? 1 : lines)] : 0;
    }
  }

  METHOD void store(Shared& shared) const {
#pragma unroll
    for (int load = 0; load < LOADS; load++) shared[term_of(load)][line_of(load)] = fetched[load];
  }
};

// The place in a tile of a thread's i-th row or column. They come in runs that one load can read.
template <int EACH>
DEVICE int place(int thread, int i) {
  constexpr int RUN = EACH < 4 ? EACH : 4;
  return i / RUN * RUN * SIDE + thread * RUN + i % RUN;
}

// A block works out TILE by TILE of the m by n results, each a sum of k terms.
template <int TILE, int DEPTH>
DEVICE void product(int kind, int rectified, int m, int n, int k, In a, In b, In x, Out c) {
  constexpr int EACH = TILE / SIDE;
  alignas(16) SHARED typename Panel<TILE, DEPTH>::Shared left, right;
  int across = (n + TILE - 1) / TILE;
  int top = this_block() / across * TILE;
  int first = this_block() % across * TILE;
  int down = this_thread() / SIDE;
  int along = this_thread() % SIDE;
  Panel<TILE, DEPTH> next_left{a, m, k, top, kind != WEIGHT_GRADIENT};
  Panel<TILE, DEPTH> next_right{b, n, k, first, kind == INPUT_GRADIENT};
  bool sums_column = kind == WEIGHT_GRADIENT && top == 0 && this_thread() < TILE;
  float column_sum = 0;
  float sums[EACH][EACH] = {};

  next_left.fetch(0);
  next_right.fetch(0);
  for (int term = 0; term < k; term += DEPTH) {
    next_left.store(left);
    next_right.store(right);
    barrier();
    // These loads are under way while the panels in shared memory are multiplied.
    next_left.fetch(term + DEPTH);
    next_right.fetch(term + DEPTH);
#pragma unroll 16
    for (int t = 0; t < DEPTH; t++) {
#pragma unroll
      for (int i = 0; i < EACH; i++) {
#pragma unroll
        for (int j = 0; j < EACH; j++) {
          sums[i][j] += left[t][place<EACH>(down, i)] * right[t][place<EACH>(along, j)];
        }
      }
    }
    for (int t = 0; sums_column && t < DEPTH; t++) column_sum += right[t][this_thread()];
    barrier();
  }

  if (sums_column && first + this_thread() < n) c[m * n + first + this_thread()] = column_sum;
#pragma unroll
  for (int i = 0; i < EACH; i++) {
#pragma unroll
    for (int j = 0; j < EACH; j++) {
      int row = top + place<EACH>(down, i);
      int column = first + place<EACH>(along, j);
      if (row >= m || column >= n) continue;
      int at = row * n + column;
      float value = sums[i][j];
      if (kind == FORWARD) value += b[k * n + column];
      // Both of these pass a NaN on.
      if (kind == FORWARD && rectified && value < 0) value = 0;
      if (kind == INPUT_GRADIENT && rectified && !(x[at] > 0)) value *= x[at];
      c[at] = value;
    }
  }
}

#define PRODUCT(TILE, DEPTH)                                                                    \
  KERNEL product##TILE(int kind, int rectified, int m, int n, int k, In a, In b, In x, Out c) { \
    product<TILE, DEPTH>(kind, rectified, m, n, k, a, b, x, c);                                 \
  }
PRODUCT(32, 64)
PRODUCT(64, 32)
PRODUCT(128, 16)

// c = a b', or a' b if the terms of a sum lie in columns. A block works out SIDE by SIDE of the m by n
// results, each a sum of k terms, and a thread one of them.
KERNEL product_of_doubles(int in_columns, int m, int n, int k, DoublesIn a, DoublesIn b, DoublesOut c) {
  SHARED double left[SIDE][SIDE + 1], right[SIDE][SIDE + 1];
  int across = (n + SIDE - 1) / SIDE;
  int top = this_block() / across * SIDE;
  int first = this_block() % across * SIDE;
  int down = this_thread() / SIDE;
  int along = this_thread() % SIDE;
  // Neighbouring threads load neighbouring numbers.
  int line = in_columns ? along : down;
  int term = in_columns ? down : along;
  int i = top + line;
  int j = first + line;
  double sum = 0;
  for (int t = term; t - term < k; t += SIDE) {
    left[term][line] = i < m && t < k ? a[in_columns ? t * m + i : i * k + t] : 0;
    right[term][line] = j < n && t < k ? b[in_columns ? t * n + j : j * k + t] : 0;
    barrier();
#pragma unroll
    for (int u = 0; u < SIDE; u++) sum += left[u][down] * right[u][along];
    barrier();
  }
  if (top + down < m && first + along < n) c[(top + down) * n + first + along] = sum;
}
