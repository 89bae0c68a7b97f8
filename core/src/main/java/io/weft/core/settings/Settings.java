package io.weft.core.settings;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/** The values of one job's options, under their {@code weft.*} keys. Immutable, and checked. */
public final class Settings {
  public static final String PREFIX = "weft.";

  /** What a fingerprint says of an option whose default is worked out later. */
  public static final String THE_DEFAULT = "the default";

  private static final Map<String, Option<?>> BY_KEY = Maps.uniqueIndex(Options.ALL, Option::key);

  private final ImmutableSortedMap<String, String> values;

  /** By the option's name. A master reads its deadlines for every task at every event. */
  private final Map<String, Optional<?>> parsed = new ConcurrentHashMap<>();

  /**
   * Checks every value.
   *
   * @throws BadSettingException for a key that is no option's, or a value that it does not take
   */
  public Settings(Map<String, String> values) {
    this.values = ImmutableSortedMap.copyOf(values);
    this.values.forEach(
        (key, text) ->
            parse(
                optionOf(key)
                    .orElseThrow(() -> new BadSettingException("Unknown key " + key + ".")),
                text));
  }

  /** The option that a key sets, if any does. */
  public static Optional<Option<?>> optionOf(String key) {
    int dot = key.indexOf('.', PREFIX.length());
    return Optional.<Option<?>>ofNullable(BY_KEY.get(dot < 0 ? key : key.substring(0, dot)))
        .filter(option -> option.takesPairs() ? dot >= 0 && dot < key.length() - 1 : dot < 0);
  }

  /** The value given, or else the table's default; empty where there is neither. */
  @SuppressWarnings("unchecked")
  public <T> Optional<T> find(Option<T> option) {
    return (Optional<T>)
        parsed.computeIfAbsent(
            option.name(),
            name ->
                Optional.ofNullable(values.getOrDefault(option.key(), option.fallback()))
                    .map(text -> parse(option, text)));
  }

  /** The value of an option that has a default or is required. */
  public <T> T get(Option<T> option) {
    return find(option).orElseThrow(() -> new BadSettingException(option.flag() + " is required."));
  }

  /** The pairs given to an option such as {@code --env}. */
  public SortedMap<String, String> pairs(Option<?> option) {
    String prefix = option.key() + ".";
    SortedMap<String, String> pairs = new TreeMap<>();
    values.forEach(
        (key, value) -> {
          if (key.startsWith(prefix)) {
            pairs.put(key.substring(prefix.length()), value);
          }
        });
    return pairs;
  }

  /** Whether the option was given, rather than left to its default. */
  public boolean has(Option<?> option) {
    return values.containsKey(option.key());
  }

  /**
   * Whether {@code --mode async} was spelled out. Weft cannot see how a user's program trains, so
   * the default says nothing about one.
   */
  public boolean isExplicitlyAsync() {
    return has(Options.MODE) && get(Options.MODE) == Mode.ASYNC;
  }

  public Settings without(Option<?> option) {
    return new Settings(Maps.filterKeys(values, key -> !key.equals(option.key())));
  }

  public Settings withoutPair(Option<String> option, String name) {
    return new Settings(Maps.filterKeys(values, key -> !key.equals(option.key() + "." + name)));
  }

  public Settings withPair(Option<String> option, String name, String text) {
    return withKey(option.key() + "." + name, text);
  }

  public Settings with(Option<?> option, String text) {
    return withKey(option.key(), text);
  }

  private Settings withKey(String key, String text) {
    Map<String, String> changed = new TreeMap<>(values);
    changed.put(key, text);
    return new Settings(changed);
  }

  /** What was given, by key. */
  public Map<String, String> values() {
    return values;
  }

  /** The settings that shape the model, by flag, spelled so that equal values are equal text. */
  public SortedMap<String, String> fingerprint() {
    SortedMap<String, String> fingerprint = new TreeMap<>();
    for (Option<?> option :
        Iterables.filter(Options.ALL, row -> row.serves(Option.Use.FINGERPRINT))) {
      if (option.takesPairs()) {
        pairs(option).forEach((key, value) -> fingerprint.put(option.flag() + " " + key, value));
      } else {
        fingerprint.put(option.flag(), find(option).map(Settings::spell).orElse(THE_DEFAULT));
      }
    }
    return fingerprint;
  }

  /**
   * A stored fingerprint as this release would have written it. An option that is newer than the
   * fingerprint counts as having had its default, so that adding one spoils no checkpoint.
   */
  public static SortedMap<String, String> withNewerOptions(Map<String, String> stored) {
    SortedMap<String, String> fingerprint = new Settings(Map.of()).fingerprint();
    fingerprint.putAll(stored);
    return fingerprint;
  }

  private static String spell(Object value) {
    return value instanceof Enum<?> ? Ascii.toLowerCase(value.toString()) : value.toString();
  }

  private static <T> T parse(Option<T> option, String text) {
    try {
      return option.parser().apply(text);
    } catch (IllegalArgumentException e) {
      throw new BadSettingException(
          "%s is \"%s\". It must be %s.".formatted(option.flag(), text, e.getMessage()));
    }
  }
}
