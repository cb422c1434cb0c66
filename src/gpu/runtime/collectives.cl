// Collective operations of a warp or a work-group. Lanes exchange values by NVIDIA's shuffles, by
// OpenCL's sub-groups, or else through local memory and barriers. The order of operations is always
// the same, so the results have the same bits.
//
// A kernel that uses collectives starts with USE_COLLECTIVES, which declares their temporary
// storage, `temp`.

typedef LOCAL uint4* TempStorage;

#if HAS_SHUFFLES

#define USE_COLLECTIVES SHARED uint4 temp[2 * GROUP_WARPS]
// For a loop with collectives in it. Unrolled barriers only slow the compiler down.
#define UNROLL_COLLECTIVES UNROLL

FUNCTION void warp_sync() { asm volatile("bar.warp.sync 0xffffffff;" ::: "memory"); }

// Bit i is lane i's vote.
FUNCTION u32 warp_ballot(TempStorage temp, bool vote) {
  u32 votes;
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, 0xffffffff; }"
               : "=r"(votes)
               : "r"((u32)vote));
  return votes;
}

// The lanes whose byte equals this one's.
FUNCTION u32 warp_match(TempStorage temp, u32 byte) {
  u32 peers = ~0u;
  UNROLL
  for (i32 bit = 0; bit < 8; ++bit) {
    const bool set = (byte >> bit) & 1;
    const u32 votes = warp_ballot(temp, set);
    peers &= set ? votes : ~votes;
  }
  return peers;
}

#define DEFINE_SHUFFLE(name, type)                                       \
  FUNCTION type name(TempStorage temp, type value, i32 lane) {           \
    union {                                                              \
      type value;                                                        \
      u32 words[(sizeof(type) + 3) / 4];                                 \
    } bits;                                                              \
    bits.words[0] = 0;                                                   \
    bits.value = value;                                                  \
    UNROLL                                                               \
    for (u32 i = 0; i < (sizeof(type) + 3) / 4; ++i) {                   \
      asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, 0xffffffff;"       \
                   : "+r"(bits.words[i])                                 \
                   : "r"(lane));                                         \
    }                                                                    \
    return bits.value;                                                   \
  }                                                                      \
  FUNCTION type name##_xor(TempStorage temp, type value, i32 distance) { \
    return name(temp, value, lane_index() ^ distance);                   \
  }

#else

#define USE_COLLECTIVES SHARED uint4 temp[GROUP_SIZE + 2 * GROUP_WARPS]
#define UNROLL_COLLECTIVES

FUNCTION void warp_sync() { group_sync(); }

FUNCTION u32 warp_match(TempStorage temp, u32 byte) {
  LOCAL u32* const warp = (LOCAL u32*)(temp + 2 * GROUP_WARPS) + warp_in_group() * WARP_SIZE;
  warp[lane_index()] = byte;
  group_sync();
  u32 peers = 0;
  for (i32 lane = 0; lane < WARP_SIZE; ++lane) peers |= (u32)(warp[lane] == byte) << lane;
  group_sync();
  return peers;
}

FUNCTION u32 warp_ballot(TempStorage temp, bool vote) {
  return warp_match(temp, vote) ^ (vote ? 0 : ~0u);
}

// The host defines SUB_GROUP_SHUFFLE where there is one. The compiler chooses the width of the
// sub-groups for each kernel, and every known driver fills them with consecutive threads.
#ifdef SUB_GROUP_SHUFFLE
#define sub_group_width() ((i32)get_max_sub_group_size())
#define word_of_thread(word, thread) \
  SUB_GROUP_SHUFFLE(word, (u32)(thread) & (sub_group_width() - 1))
#else
#define sub_group_width() 0
#define word_of_thread(word, thread) (word)
#endif

// All lanes read within their own aligned run of `reach` lanes.
#define DEFINE_SHUFFLE(name, type)                                                 \
  FUNCTION type name##_within(TempStorage temp, type value, i32 lane, i32 reach) { \
    const i32 source = warp_in_group() * WARP_SIZE + (lane & (WARP_SIZE - 1));     \
    if (sub_group_width() > 0 && reach <= sub_group_width()) {                     \
      union {                                                                      \
        type value;                                                                \
        u32 words[(sizeof(type) + 3) / 4];                                         \
      } bits;                                                                      \
      bits.words[0] = 0;                                                           \
      bits.value = value;                                                          \
      UNROLL                                                                       \
      for (u32 i = 0; i < (sizeof(type) + 3) / 4; ++i)                             \
        bits.words[i] = word_of_thread(bits.words[i], source);                     \
      return bits.value;                                                           \
    }                                                                              \
    LOCAL type* const values = (LOCAL type*)(temp + 2 * GROUP_WARPS);              \
    values[thread_index()] = value;                                                \
    group_sync();                                                                  \
    value = values[source];                                                        \
    group_sync();                                                                  \
    return value;                                                                  \
  }                                                                                \
  FUNCTION type name(TempStorage temp, type value, i32 lane) {                     \
    return name##_within(temp, value, lane, WARP_SIZE);                            \
  }                                                                                \
  FUNCTION type name##_xor(TempStorage temp, type value, i32 distance) {           \
    return name##_within(temp, value, lane_index() ^ distance, 2 * distance);      \
  }

#endif

FUNCTION u32 lanes_before() { return (1u << lane_index()) - 1; }

// Defines these functions for a commutative `combine` and its `identity`:
// - warp_broadcast_NAME(temp, value, lane) returns that lane's value. Lanes may name any lane.
// - warp_broadcast_NAME_xor(temp, value, distance) names the lane `lane_index() ^ distance`.
// - warp_reduce_NAME(temp, value) combines all lanes' values, and gives every lane the result.
// - warp_scan_NAME(temp, value) combines the values of the lanes up to and including this one.
// - group_scan_NAME(temp, value, restarts, &total) combines the values of the earlier threads.
// A group scan begins at the nearest earlier thread that set `restarts`. `total` receives what a
// thread after the last would get.
#define DEFINE_COLLECTIVES(name, type, combine, identity)                                      \
  DEFINE_SHUFFLE(warp_broadcast_##name, type)                                                  \
                                                                                               \
  FUNCTION type warp_reduce_##name(TempStorage temp, type value) {                             \
    for (i32 distance = WARP_SIZE / 2; distance > 0; distance /= 2) {                          \
      const type other = warp_broadcast_##name##_xor(temp, value, distance);                   \
      value = combine(value, other);                                                           \
    }                                                                                          \
    return value;                                                                              \
  }                                                                                            \
                                                                                               \
  FUNCTION type warp_scan_from_##name(TempStorage temp, type value, i32 first_lane) {          \
    for (i32 distance = 1; distance < WARP_SIZE; distance *= 2) {                              \
      const type other = warp_broadcast_##name(temp, value, lane_index() - distance);          \
      if (lane_index() - distance >= first_lane) value = combine(other, value);                \
    }                                                                                          \
    return value;                                                                              \
  }                                                                                            \
                                                                                               \
  FUNCTION type warp_scan_##name(TempStorage temp, type value) {                               \
    return warp_scan_from_##name(temp, value, 0);                                              \
  }                                                                                            \
                                                                                               \
  FUNCTION type group_scan_##name(TempStorage temp, type value, bool restarts, type* total) {  \
    LOCAL type* const warp_totals = (LOCAL type*)temp;                                         \
    LOCAL u32* const warp_restarts = (LOCAL u32*)(temp + GROUP_WARPS);                         \
    const u32 starts = warp_ballot(temp, restarts);                                            \
    const u32 starts_so_far = starts & (2 * lanes_before() + 1);                               \
    value = warp_scan_from_##name(temp, value, 31 - (i32)clz(starts_so_far | 1));              \
    if (lane_index() == WARP_SIZE - 1) {                                                       \
      warp_totals[warp_in_group()] = value;                                                    \
      warp_restarts[warp_in_group()] = starts;                                                 \
    }                                                                                          \
    type before = warp_broadcast_##name(temp, value, lane_index() - 1);                        \
    if (lane_index() == 0) before = identity;                                                  \
    group_sync();                                                                              \
    type running = identity;                                                                   \
    for (i32 warp = 0; warp < GROUP_WARPS; ++warp) {                                           \
      if (warp == warp_in_group() && (starts & lanes_before()) == 0) {                         \
        before = combine(running, before);                                                     \
      }                                                                                        \
      running = warp_restarts[warp] ? warp_totals[warp] : combine(running, warp_totals[warp]); \
    }                                                                                          \
    group_sync();                                                                              \
    *total = running;                                                                          \
    return before;                                                                             \
  }

#define PLUS(a, b) ((a) + (b))
DEFINE_COLLECTIVES(count, i32, PLUS, 0)

// How many earlier calls and lower lanes of this warp gave the same byte. `counts` has one counter
// for each byte, belongs to the warp, and starts at zero. Ranks like these make a sort stable.
FUNCTION i32 warp_rank(TempStorage temp, LOCAL i32* counts, u32 byte) {
  const u32 peers = warp_match(temp, byte);
  const i32 rank = counts[byte] + popcount(peers & lanes_before());
  warp_sync();
  if ((peers >> lane_index()) == 1) counts[byte] = rank + 1;
  warp_sync();
  return rank;
}
