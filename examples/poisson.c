// Solves -u'' = 1 on (0, 1), with u = 0 at both ends, through the C interface.
//   cc -std=c99 poisson.c $(pkg-config --cflags --libs sparsum) -o poisson && ./poisson [DEVICE]
#include <sparsum.h>
#include <stdio.h>
#include <stdlib.h>

enum { order = 99 };

static void check(sparsum_status status) {
  if (status == SPARSUM_OK) return;
  fprintf(stderr, "%s\n", sparsum_last_error());
  exit(EXIT_FAILURE);
}

/// Central differences, built in host memory and copied to the device.
static sparsum_matrix* second_difference(const sparsum_device* device) {
  int32_t offsets[order + 1] = {0};
  int32_t columns[3 * order];
  double values[3 * order];
  int32_t count = 0;
  for (int32_t i = 0; i < order; ++i) {
    for (int32_t j = i > 0 ? i - 1 : 0; j <= i + 1 && j < order; ++j) {
      columns[count] = j;
      values[count++] = (i == j ? 2.0 : -1.0) * (order + 1) * (order + 1);
    }
    offsets[i + 1] = count;
  }
  const sparsum_device* cpu;
  sparsum_matrix* host;
  sparsum_matrix* a;
  const sparsum_matrix_options options = {.size = sizeof options, .borrow = 1};
  check(sparsum_device_named("cpu", &cpu));
  check(sparsum_matrix_from_csr(cpu, order, order, count, SPARSUM_INT32, offsets, columns,
                                SPARSUM_FLOAT64, values, &options, &host));
  check(sparsum_matrix_copy(host, device, SPARSUM_NO_TYPE, &a));
  sparsum_matrix_free(host);
  return a;
}

int main(int argc, char** argv) {
  const sparsum_device* device;
  check(argc > 1 ? sparsum_device_named(argv[1], &device) : sparsum_device_best(&device));
  sparsum_matrix* a = second_difference(device);

  const int64_t length = order;
  double elements[order];
  for (int i = 0; i < order; ++i) elements[i] = 1;
  sparsum_array* b;
  check(sparsum_array_from_host(device, SPARSUM_FLOAT64, 1, &length, elements, &b));

  const sparsum_linear_operator op = {.size = sizeof op, .matrix = a};
  const sparsum_solver_options how = {.size = sizeof how, .method = SPARSUM_METHOD_CG, .jacobi = 1};
  sparsum_solve_info info = {.size = sizeof info};
  sparsum_array* u;
  check(sparsum_solve(&op, b, &how, NULL, &info, &u));
  check(sparsum_array_to_host(u, SPARSUM_FLOAT64, length, elements));
  printf("%d iterations: u(0.5) = %.6f, and 0.125 in theory\n", (int)info.iterations,
         elements[order / 2]);

  sparsum_array_free(u);
  sparsum_array_free(b);
  sparsum_matrix_free(a);
  return info.converged ? EXIT_SUCCESS : EXIT_FAILURE;
}
