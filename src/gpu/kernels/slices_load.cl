// Copies a matrix's values into the sliced layout (slices.cl). A group for each block.

KERNEL load_values(GLOBAL const Block* blocks, GLOBAL const Step* steps,
                   GLOBAL const Offset* sources, GLOBAL const Value* values,
                   GLOBAL const Order* order, GLOBAL Value* sliced) {
  const Block block = blocks[group_index()];
  const i32 end = first_step_of_team(block.steps, team_in_group() + 1, 1);
  for (i32 s = first_step_of_team(block.steps, team_in_group(), 1); s < end; ++s) {
    const Step step = steps[block.first_step + s];
    const i32 stride = slot_of(step) < block.long_rows * TEAM_SIZE ? TEAM_SIZE : 1;
    const i64 entry = sources[block.first_slice * TEAM_SIZE + slot_of(step)] + (i64)s * stride;
    sliced[(block.first_step + s) * TEAM_SIZE + lane_index()] =
        is_active(step) ? value_of(values, order, entry, false) : identity();
  }
}
