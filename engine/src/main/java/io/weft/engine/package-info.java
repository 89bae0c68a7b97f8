/**
 * Training and scoring without YARN. {@link io.weft.engine.TaskFactory} puts a job's workers and
 * servers together from the packages below, as the job's {@link io.weft.engine.BuiltInKind}
 * directs. {@link io.weft.engine.Scorer} is the users' way to score with a saved model.
 */
package io.weft.engine;
