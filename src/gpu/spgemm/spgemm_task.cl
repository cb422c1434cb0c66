// The types that describe the work of SpGEMM's kernels.

// All products of a row fall in the columns [low, high]. A very large count of products is capped.
typedef struct __attribute__((aligned(16))) {
  i32 low;
  i32 high;
  i32 products;
  i32 suits_warp;  // A single warp would not take too long over the row.
} Reach;

// How a row's columns follow from those of the row before: see spgemm_repeats.cl.
#define SAME 1
#define SHIFTED 2

// Higher than any column.
#define NO_COLUMN 0x7fffffff

// A task is a row and the number of a part of that row. If a bin holds every row, each as one task,
// it needs no list.
FUNCTION int2 task_at(GLOBAL const int2* tasks, i32 listed, i64 index) {
  return listed ? tasks[index] : PAIR(int2, (i32)index, 0);
}

// Runs the following statement for a cooperative group's task. If the host sets IS_BLIND, it does
// not know the number of tasks. The first item of the list then holds that number, and the
// work-groups take the tasks in turn.
#if IS_BLIND
#define FOR_EACH_TASK(task) \
  for (i64 task = 1 + group_index(); task <= tasks[0].x; task += group_count())
#else
#define FOR_EACH_TASK(task) const i64 task = coop_index();
#endif
