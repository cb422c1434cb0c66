#pragma once

#include "solve/multigrid/near_null.hpp"

namespace sparsum::amg {

/// What a level looked like when it was coarsened. New values may use its interpolation for as long
/// as they look much the same.
class Snapshot {
 public:
  Snapshot(const Level& level, const NearNull& near_null);

  /// One process must hold the level.
  bool resembles(const Level& level, bool is_finest) const;

 private:
  Dense values_;  ///< Of W A, in single precision.
  Dense vector_;  ///< The first near-null vector b.
  Dense image_;   ///< |W A b|.
};

}  // namespace sparsum::amg
