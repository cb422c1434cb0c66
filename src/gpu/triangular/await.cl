// How one row of a sweep gets the results of another.
//
// If work-groups may wait, a result is its own ready flag. The host fills the results with set
// bits, which are a NaN that `publish` never stores. A reader then needs one trip to memory and no
// fence, where a separate flag needs two trips. Otherwise a barrier or a launch lies between the
// two rows. The host defines Word, which is the widest integer that divides a Value.

#if GROUPS_MAY_WAIT

#define WORDS (i32)(sizeof(Value) / sizeof(Word))
#define PENDING (~(Word)0)

typedef union {
  Value value;
  Word words[WORDS];
} Bits;

// Sleeps for longer at each call, which leaves the cache to the threads that have work. It would
// slow a substitution, whose rows have little to do beside waiting.
FUNCTION void pause(u32* polls) {
  asm volatile("nanosleep.u32 %0;" ::"r"(min(++*polls, 16u) * 32u));
}

FUNCTION Value peek(GLOBAL const Value* result) {
  Bits bits;
  UNROLL
  for (i32 w = 0; w < WORDS; ++w) bits.words[w] = ((volatile GLOBAL const Word*)result)[w];
  return bits.value;
}

FUNCTION bool is_pending(Value value) {
  Bits bits;
  bits.value = value;
  return bits.words[0] == PENDING || bits.words[WORDS - 1] == PENDING;
}

FUNCTION void publish(GLOBAL Value* result, Value value) {
  Bits bits;
  bits.value = value;
  UNROLL
  for (i32 w = 0; w < WORDS; ++w) {
    ((volatile GLOBAL Word*)result)[w] = bits.words[w] == PENDING ? PENDING / 2 : bits.words[w];
  }
}

DEFINE_SHUFFLE(value_of_lane, Value)
#define any_row(holds) (warp_ballot(0, holds) != 0)
#define rows_sync() warp_sync()

#else

#define peek(result) (*(result))
#define is_pending(value) false
#define pause(polls)
#define publish(result, value) (*(result) = (value))
#define value_of_lane(temp, value, lane) (value)
#define any_row(holds) (holds)
#define rows_sync()

#endif

FUNCTION Value awaited(GLOBAL const Value* result) {
  Value seen = peek(result);
  for (u32 polls = 0; is_pending(seen); seen = peek(result)) pause(&polls);
  return seen;
}

// Looks at the result again if an earlier `peek` did not see it. Returns whether it looked.
FUNCTION bool peeks_again(Value* seen, GLOBAL const Value* result) {
  if (!is_pending(*seen)) return false;
  *seen = peek(result);
  return true;
}
