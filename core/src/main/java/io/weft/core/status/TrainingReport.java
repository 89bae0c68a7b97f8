package io.weft.core.status;

import io.weft.core.features.ColumnReport;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How a model was trained, for the summary and the page.
 *
 * @param constant the validation figures of the best constant prediction, once the model has its
 *     own
 * @param bestEpoch the one that is published, from 1, in a job that stops early
 * @param lossPerEpoch the weighted mean of the training loss
 * @param validationPerEpoch the validation loss of each epoch that has been judged
 * @param settings the options that shape the model, with every default worked out
 */
public record TrainingReport(
    @Nullable Map<String, Number> constant,
    @Nullable Integer bestEpoch,
    List<Double> lossPerEpoch,
    List<Double> validationPerEpoch,
    Map<String, String> settings,
    List<ColumnReport> columns) {}
