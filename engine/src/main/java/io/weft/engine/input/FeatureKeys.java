package io.weft.engine.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import io.weft.core.SplitMix64;
import io.weft.core.features.Column;
import io.weft.data.schema.KeyScheme;
import java.util.List;

/**
 * The keys of a table's features in a model whose keys go by name. docs/formats.md gives the same
 * arithmetic, on which every saved model depends. Immutable.
 */
public final class FeatureKeys {
  static final int VALUE = 0;
  static final int BUCKET = 1;
  static final int CATEGORY = 2;
  static final int HOUR = 3;
  static final int WEEKDAY = 4;
  private static final int KINDS = 5;

  private final long[] salts;

  FeatureKeys(List<Column> columns) {
    salts = new long[columns.size() * KINDS];
    for (int place = 0; place < columns.size(); place++) {
      long name = Hashing.murmur3_128().hashString(columns.get(place).name(), UTF_8).asLong();
      for (int kind = 0; kind < KINDS; kind++) {
        salts[place * KINDS + kind] = SplitMix64.mix(name + kind);
      }
    }
  }

  /** The key of each field's number, under either scheme. It means nothing for other fields. */
  public static long[] ofValues(List<Column> columns, KeyScheme scheme) {
    int[] first = Column.firstFields(columns);
    FeatureKeys byName = new FeatureKeys(columns);
    long[] keys = new long[first[first.length - 1]];
    for (int place = 0; place < first.length - 1; place++) {
      for (int field = first[place]; field < first[place + 1]; field++) {
        keys[field] =
            scheme == KeyScheme.PLACE ? field : byName.of(place, VALUE, field - first[place]);
      }
    }
    return keys;
  }

  /** The key of a cross, given that of its columns so far and a key of the next column. */
  static long cross(long soFar, long next) {
    return SplitMix64.mix(SplitMix64.mix(soFar) + next);
  }

  long of(int place, int kind, long value) {
    return SplitMix64.mix(salts[place * KINDS + kind] + value);
  }
}
