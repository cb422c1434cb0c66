// Without scratch, each only says how much it needs.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

size_t cub_scan(void* scratch, size_t bytes, int* items, int count) {
  cub::DeviceScan::ExclusiveSum(scratch, bytes, items, count);
  return bytes;
}

size_t cub_sort(void* scratch, size_t bytes, const unsigned* keys, const int* payloads,
                unsigned* sorted_keys, int* sorted_payloads, int count, int bits) {
  cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, sorted_keys, payloads, sorted_payloads,
                                  count, 0, bits);
  return bytes;
}
