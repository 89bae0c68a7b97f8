package io.weft.engine.model;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import io.weft.api.ColumnType;
import io.weft.api.Table;
import io.weft.api.Target;
import io.weft.core.Json;
import io.weft.core.control.Assignment;
import io.weft.core.features.Encoding;
import io.weft.core.settings.OptimizerKind;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.status.ModelOrigin;
import io.weft.core.storage.ModelFile;
import io.weft.core.training.TrainingMethod;
import io.weft.data.schema.KeyScheme;
import io.weft.data.schema.Schema;
import io.weft.models.BadModelException;
import io.weft.models.Model;
import io.weft.ps.keys.Partitions;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What {@code model.json} holds. The components' names are part of the stored format.
 *
 * @param work how the model was trained, which decides how the encoding is applied
 * @param sha256 of the one weights' file or, for a model in parts, of its partitions' hashes
 * @param parts the weights' files of a model in parts: one for each server, and last that of the
 *     dense tables. Otherwise empty
 * @param keys how many each sparse table has, by its name
 * @param centreShift what the centres of LibSVM's values have added to each saved bias
 * @param inputColumns all that the training files have had, features or not, here or in an earlier
 *     job of the chain
 * @param importance by column, its share of how much the scores depend on the columns
 * @param parent the model that this one went on from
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
    String sha256,
    List<ModelFile> parts,
    Map<String, Long> keys,
    List<Double> centreShift,
    @Nullable State state,
    List<String> inputColumns,
    Map<String, Double> importance,
    @Nullable Map<String, Object> validation,
    @Nullable ModelOrigin origin,
    @Nullable Parent parent) {
  public static final String FILE = "model.json";

  private static final int VERSION = 2;

  /** One of the model's tables. */
  public record TableCard(String name, boolean sparse, int width, float initialRange) {
    static TableCard of(Table table) {
      return new TableCard(table.name(), table.isSparse(), table.width(), table.initialRange());
    }
  }

  /**
   * What only a later job needs.
   *
   * @param pendingKeys those that {@code --min-count} has not yet admitted
   */
  public record State(List<ModelFile> files, long pendingKeys) {}

  /**
   * The chain before this model.
   *
   * @param updates those that the inherited optimizer's state had had
   */
  public record Parent(String modelSha256, int jobs, long rows, long updates) {}

  /** What an export has written. The components are the card's. */
  record Written(
      String sha256,
      List<ModelFile> parts,
      Map<String, Long> keys,
      List<Double> centreShift,
      @Nullable State state) {
    Written(ModelFile only) {
      this(only.sha256(), List.of(), Map.of(), List.of(), null);
    }
  }

  private record Versioned(int version) {}

  /** Format 1 ends with {@code sha256}. */
  public ModelCard {
    parts = requireNonNullElse(parts, List.of());
    keys = requireNonNullElse(keys, Map.of());
    centreShift = requireNonNullElse(centreShift, List.of());
    inputColumns = requireNonNullElse(inputColumns, List.of());
    importance = requireNonNullElse(importance, Map.of());
  }

  /** The card of a model whose weights are yet to be written. */
  public static ModelCard draft(
      Settings settings,
      Model model,
      TrainingMethod method,
      Schema schema,
      Encoding encoding,
      List<String> fileColumns,
      @Nullable ModelCard initial) {
    return new ModelCard(
        VERSION,
        settings.get(Options.MODEL),
        settings.pairs(Options.PARAM),
        model.learner().target(),
        method,
        settings.get(Options.SEED),
        initial == null ? schema : schema.orRolesOf(initial.schema),
        encoding,
        model.tables().stream().map(TableCard::of).toList(),
        "",
        List.of(),
        Map.of(),
        List.of(),
        null,
        Stream.concat(
                initial == null ? Stream.of() : initial.inputColumns.stream(), fileColumns.stream())
            .distinct()
            .toList(),
        Map.of(),
        null,
        null,
        initial == null
            ? null
            : new Parent(
                initial.sha256,
                initial.jobs(),
                initial.rows(),
                initial.updatesOf(settings.get(Options.OPTIMIZER))));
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

  /** The names of the weights' files, which lie beside {@code model.json}. */
  public List<String> weightsFiles() {
    return weights().stream().map(ModelFile::name).toList();
  }

  /** The names of the files that only a later job needs. */
  public List<String> stateFiles() {
    return state == null ? List.of() : state.files().stream().map(ModelFile::name).toList();
  }

  /** The length of the chain that ends with this model. */
  public int jobs() {
    return parent == null ? 1 : parent.jobs() + 1;
  }

  /** The rows of all jobs of that chain, as far as they are known. */
  public long rows() {
    return (origin == null ? 0 : origin.rows()) + (parent == null ? 0 : parent.rows());
  }

  /**
   * The updates that the saved state has had; 0 if it is of another optimizer, or there is none.
   */
  public long updatesOf(OptimizerKind optimizer) {
    return state != null
            && origin != null
            && Ascii.toLowerCase(optimizer.name())
                .equals(origin.settings().get(Options.OPTIMIZER.name()))
        ? origin.updates() + (parent == null ? 0 : parent.updates())
        : 0;
  }

  /** The weights' files. The length of the only one is not recorded. */
  List<ModelFile> weights() {
    return parts.isEmpty()
        ? List.of(new ModelFile(work.weightsFile(), 0, sha256, 0, Partitions.COUNT))
        : parts;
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
            .allMatch(Objects::nonNull)
        && schema.columns().stream()
            .allMatch(column -> column.name() != null && column.type() != null)
        && Stream.concat(weightsFiles().stream(), stateFiles().stream())
            .allMatch(name -> name.matches("\\w[\\w.-]*"));
  }

  ModelCard with(Written files, Map<String, Double> shares, Assignment.Export order) {
    return new ModelCard(
        version,
        model,
        params,
        target,
        work,
        seed,
        schema,
        encoding,
        tables,
        files.sha256(),
        files.parts(),
        files.keys(),
        files.centreShift(),
        files.state(),
        inputColumns,
        shares,
        order.validation(),
        order.origin(),
        parent);
  }
}
