// How SpGEMM reads the values of its two factors. For LEFT and for RIGHT, the host defines
// _HAS_VALUES, _HAS_ORDER and _CONJUGATES: see `Values` in core/csr.hpp.

#ifdef WITH_FACTORS

#define DEFINE_READER(name, has_values, has_order, conjugates)                               \
  FUNCTION Value name(GLOBAL const Value* values, GLOBAL const Order* order, Offset entry) { \
    const Value value = has_values ? values[has_order ? order[entry] : entry] : one();       \
    return conjugates ? conjugate(value) : value;                                            \
  }

DEFINE_READER(left_value, LEFT_HAS_VALUES, LEFT_HAS_ORDER, LEFT_CONJUGATES)
DEFINE_READER(right_value, RIGHT_HAS_VALUES, RIGHT_HAS_ORDER, RIGHT_CONJUGATES)

#else

// For kernels that find patterns alone, with the same parameters.
typedef i32 Value;
typedef Offset Order;

#endif
