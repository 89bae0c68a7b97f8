package io.weft.client.model;

import com.google.common.base.Joiner;
import io.weft.api.Target;
import io.weft.client.follow.StatusText;
import io.weft.client.follow.ValidationText;
import io.weft.core.HumanReadable;
import io.weft.core.SecretMasking;
import io.weft.core.features.Classes;
import io.weft.core.features.ColumnReport;
import io.weft.core.status.ModelOrigin;
import io.weft.data.schema.InputExcerpt;
import io.weft.data.schema.Schema;
import io.weft.engine.model.ModelCard;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What {@code inspect} shows of a model. The components' names are those of its JSON.
 *
 * @param columns the most important first
 * @param unusedColumns those of the training files that are no feature, and have no other role
 * @param bytes of the weights' files
 * @param stateBytes of the files that only {@code --init-model} needs
 * @param pendingKeys those that {@code --min-count} has not yet admitted
 * @param origin null for a model of release 0.1.0.
 * @param jobs the length of the chain that ends with this model
 * @param parentSha256 that of the model which it went on from
 */
public record ModelInspection(
    String folder,
    String model,
    Map<String, String> params,
    Target target,
    @Nullable String label,
    @Nullable String weight,
    List<String> classes,
    List<ColumnUse> columns,
    List<String> crosses,
    List<String> unusedColumns,
    List<TableSize> tables,
    long bytes,
    int files,
    long stateBytes,
    long pendingKeys,
    String modelSha256,
    @Nullable Map<String, Object> validation,
    @Nullable ModelOrigin origin,
    int jobs,
    @Nullable String parentSha256) {
  /** One feature column. Its importance is a share of 1, and null where it was not measured. */
  public record ColumnUse(String name, String type, String features, @Nullable Double importance) {}

  /** One table. A dense one has no keys, and a model of release 0.1.0 does not say how many. */
  public record TableSize(String name, boolean sparse, int width, @Nullable Long keys) {}

  public static ModelInspection of(ModelFolder saved) {
    ModelCard card = saved.card();
    Schema schema = card.schema();
    List<ColumnUse> columns =
        ColumnReport.ofEach(schema.columns(), card.encoding()).stream()
            .map(
                made ->
                    new ColumnUse(
                        made.names().get(0),
                        made.type(),
                        made.features(),
                        card.importance().get(made.names().get(0))))
            .sorted(
                Comparator.comparingDouble(
                    column -> column.importance() == null ? 0 : -column.importance()))
            .toList();
    List<String> crosses =
        ColumnReport.of(schema.columns(), card.encoding()).stream()
            .filter(made -> made.type().equals("cross"))
            .flatMap(made -> made.names().stream())
            .toList();
    Set<@Nullable String> used =
        new HashSet<>(Arrays.asList(schema.label(), schema.weight(), schema.group()));
    used.addAll(schema.moreLabels());
    columns.forEach(column -> used.add(column.name()));
    Map<String, String> params = new LinkedHashMap<>(card.params());
    params.replaceAll(
        (name, value) -> SecretMasking.isSensitive(name) ? SecretMasking.HIDDEN : value);
    return new ModelInspection(
        saved.folder().toString(),
        card.model(),
        params,
        card.target(),
        schema.label(),
        schema.weight(),
        card.encoding().classes(),
        columns,
        crosses,
        card.inputColumns().stream().filter(name -> !used.contains(name)).toList(),
        card.tables().stream()
            .map(
                table ->
                    new TableSize(
                        table.name(), table.sparse(), table.width(), card.keys().get(table.name())))
            .toList(),
        saved.weightsBytes(),
        saved.weights().size(),
        saved.stateBytes(),
        card.state() == null ? 0 : card.state().pendingKeys(),
        card.sha256(),
        card.validation(),
        card.origin(),
        card.jobs(),
        card.parent() == null ? null : card.parent().modelSha256());
  }

  /** For people. */
  public String text() {
    List<String> sections = new ArrayList<>(List.of(StatusText.table(facts())));
    if (!columns.isEmpty()) {
      List<List<String>> rows =
          new ArrayList<>(List.of(List.of("COLUMN", "IMPORTANCE", "TYPE", "FEATURES")));
      columns.forEach(
          column ->
              rows.add(
                  List.of(
                      InputExcerpt.name(column.name()),
                      column.importance() == null
                          ? "-"
                          : String.format(Locale.ROOT, "%5.1f%%", 100 * column.importance()),
                      column.type(),
                      column.features())));
      crosses.forEach(cross -> rows.add(List.of(cross, "-", "cross", "each combination")));
      unusedColumns.forEach(
          name -> rows.add(List.of(InputExcerpt.name(name), "-", "-", "not used")));
      sections.add(StatusText.table(rows));
    }
    if (!tables.isEmpty()) {
      List<List<String>> rows = new ArrayList<>(List.of(List.of("TABLE", "KIND", "WIDTH", "KEYS")));
      tables.forEach(
          table ->
              rows.add(
                  List.of(
                      table.name(),
                      table.sparse() ? "sparse" : "dense",
                      HumanReadable.number(table.width()),
                      table.keys() == null ? "-" : HumanReadable.number(table.keys()))));
      sections.add(StatusText.table(rows));
    }
    return String.join("\n\n", sections);
  }

  private List<List<String>> facts() {
    Map<String, String> facts = new LinkedHashMap<>();
    facts.put("Folder", folder);
    facts.put(
        "Model",
        model
            + (params.isEmpty()
                ? ""
                : ", with " + Joiner.on(", ").withKeyValueSeparator("=").join(params)));
    facts.put(
        "Input",
        columns.isEmpty()
            ? "LibSVM"
            : "a table"
                + (label == null ? "" : ", with the label " + InputExcerpt.name(label))
                + (weight == null ? "" : " and the weight " + InputExcerpt.name(weight)));
    if (!classes.isEmpty()) {
      facts.put("Classes", Classes.describe(target, classes));
    }
    facts.put(
        "Size",
        "%s in %s".formatted(HumanReadable.size(bytes), HumanReadable.count(files, "file"))
            + (stateBytes == 0
                ? ""
                : ", and " + HumanReadable.size(stateBytes) + " of state for --init-model"));
    if (pendingKeys > 0) {
      facts.put("Pending", HumanReadable.count(pendingKeys, "key") + " below --min-count");
    }
    facts.put("SHA-256", modelSha256);
    if (validation != null) {
      facts.put("Validation", ValidationText.line(validation));
    }
    if (origin != null) {
      facts.put("Made", "%s, by %s".formatted(origin.created(), origin.application()));
      facts.put(
          "Trained on",
          "%s of %s, for %s"
              .formatted(
                  HumanReadable.count(origin.rows(), "row"),
                  String.join(", ", origin.input()),
                  HumanReadable.count(origin.epochs(), tables.isEmpty() ? "round" : "epoch")));
    }
    if (parentSha256 != null) {
      facts.put("Went on from", "%s, as job %s of its chain".formatted(parentSha256, jobs));
    }
    return facts.entrySet().stream().map(fact -> List.of(fact.getKey(), fact.getValue())).toList();
  }
}
