package io.weft.engine.model;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import io.weft.api.ColumnType;
import io.weft.api.Table;
import io.weft.api.Target;
import io.weft.core.Json;
import io.weft.core.features.Encoding;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.training.TrainingMethod;
import io.weft.data.schema.KeyScheme;
import io.weft.data.schema.Schema;
import io.weft.models.BadModelException;
import io.weft.models.Model;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * What {@code model.json} holds. The components' names are part of the stored format.
 *
 * @param work how the model was trained, which decides how the encoding is applied
 * @param sha256 of the file that {@link #weightsFile} names
 */
public record ModelCard(
    int version,
    String model,
    Map<String, String> params,
    Target target,
    TrainingMethod work,
    long seed,
    Schema schema,
    Encoding encoding,
    List<TableCard> tables,
    String sha256) {
  public static final String FILE = "model.json";

  private static final int VERSION = 2;

  /** One of the model's tables. */
  public record TableCard(String name, boolean sparse, int width, float initialRange) {
    static TableCard of(Table table) {
      return new TableCard(table.name(), table.isSparse(), table.width(), table.initialRange());
    }
  }

  private record Versioned(int version) {}

  /** The card of a model whose weights are yet to be written. */
  public static ModelCard draft(
      Settings settings, Model model, TrainingMethod method, Schema schema, Encoding encoding) {
    return new ModelCard(
        VERSION,
        settings.get(Options.MODEL),
        settings.pairs(Options.PARAM),
        model.learner().target(),
        method,
        settings.get(Options.SEED),
        schema,
        encoding,
        model.tables().stream().map(TableCard::of).toList(),
        "");
  }

  /** {@code where} names the file in messages. */
  public static ModelCard parse(String json, Object where) throws IOException {
    try {
      int version = Json.read(json, Versioned.class).version();
      if (version > VERSION) {
        throw new IOException(
            "%s has format %s, and this Weft reads up to %s. Use a newer Weft."
                .formatted(where, version, VERSION));
      }
      ModelCard card = Json.read(version == 1 ? fromFirstFormat(json) : json, ModelCard.class);
      if (version <= 0 || !card.isComplete()) {
        throw new JsonParseException("a member is missing");
      }
      return card;
    } catch (RuntimeException e) {
      throw new IOException(
          where + " is damaged, or is not a Weft model's. Copy the model again.", e);
    }
  }

  /** The name of the weights' file, which lies beside {@code model.json}. */
  public String weightsFile() {
    return work.weightsFile();
  }

  /** Throws {@link BadModelException} unless the model declares the tables that were saved. */
  public void checkTables(Model other) {
    List<String> saved =
        tables.stream().map(table -> table.name() + " of " + table.width()).toList();
    List<String> declared =
        other.tables().stream().map(table -> table.name() + " of " + table.width()).toList();
    if (!saved.equals(declared)) {
      throw new BadModelException(
          "The saved model has the tables %s, but %s now declares %s. Use the class and the --param values that it was trained with."
              .formatted(saved, model, declared));
    }
  }

  /** In format 1 a column is a number or a category, keys go by place, and there is no recipe. */
  private static String fromFirstFormat(String json) {
    JsonObject card = Json.read(json, JsonObject.class);
    JsonObject schema = card.getAsJsonObject("schema");
    for (JsonElement each : schema.getAsJsonArray("columns")) {
      JsonObject column = each.getAsJsonObject();
      ColumnType type =
          column.get("categorical").getAsBoolean() ? ColumnType.CATEGORY : ColumnType.NUMBER;
      column.addProperty("type", type.name());
      column.addProperty("size", 0);
      column.addProperty("verbatim", false);
      column.addProperty("optional", false);
    }
    schema.add("moreLabels", new JsonArray());
    schema.addProperty("hashing", KeyScheme.PLACE.name());
    schema.addProperty("firstRelease", true);
    return card.toString();
  }

  private boolean isComplete() {
    return Stream.of(model, params, target, work, schema, encoding, tables, sha256)
        .allMatch(Objects::nonNull);
  }

  ModelCard withSha256(String hash) {
    return new ModelCard(
        version, model, params, target, work, seed, schema, encoding, tables, hash);
  }
}
