package io.weft.client.submit;

import io.weft.client.cli.CommandException;
import io.weft.client.cli.ErrorMessages;
import io.weft.client.cli.OozieAction;
import io.weft.client.follow.SubmittedJob;
import io.weft.client.job.AddOn;
import io.weft.client.job.CheckedJob;
import io.weft.client.staging.LocalizedFile;
import io.weft.client.staging.StagingFolder;
import io.weft.core.job.ContainerLaunch;
import io.weft.core.job.ContainerShape;
import io.weft.core.job.JobSpec;
import io.weft.core.job.YarnResources;
import io.weft.core.net.JobSecret;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Priority;

/** Stages a job, and fills in what YARN asks of a new application. For one thread. */
record SubmissionContextBuilder(
    CheckedJob job, File jar, List<LocalizedFile> addOns, Consumer<String> warnings) {
  private static final Duration ATTEMPT_WINDOW = Duration.ofHours(1);

  static SubmissionContextBuilder of(CheckedJob job, File jar, Consumer<String> warnings)
      throws IOException {
    return new SubmissionContextBuilder(job, jar, AddOn.of(job, jar, warnings), warnings);
  }

  void fill(ApplicationSubmissionContext context, StagingFolder staging) throws IOException {
    JobSecret secret =
        job.settings().get(Options.ENCRYPT) ? JobSecret.random().withTls() : JobSecret.random();
    MasterCredentials tokens = MasterCredentials.of(job, secret, warnings);
    JobSpec spec =
        new StagingUploader(job, staging)
            .pack(context.getApplicationId(), jar, addOns, secret, tokens.kerberos());
    describe(context);
    context.setCancelTokensWhenComplete(!tokens.borrowed());
    context.setAMContainerSpec(
        new ContainerLaunch(spec, job.conf()).ofMaster(tokens.credentials()));
  }

  private void describe(ApplicationSubmissionContext context) {
    Settings settings = job.settings();
    context.setApplicationType(SubmittedJob.TYPE);
    context.setApplicationName(job.name());
    settings.find(Options.QUEUE).ifPresent(context::setQueue);
    settings.find(Options.PRIORITY).map(Priority::newInstance).ifPresent(context::setPriority);
    try {
      Set<String> tags = new HashSet<>(settings.get(Options.TAGS));
      tags.addAll(job.conf().getTrimmedStringCollection(OozieAction.CHILD_TAG));
      context.setApplicationTags(tags);
    } catch (IllegalArgumentException e) {
      throw CommandException.refused("--tags: " + ErrorMessages.brief(e) + ".");
    }
    context.setResource(YarnResources.of(ContainerShape.ofMaster(settings)));
    context.setKeepContainersAcrossApplicationAttempts(true);
    context.setMaxAppAttempts(settings.get(Options.MAX_RESTARTS) + 1);
    context.setAttemptFailuresValidityInterval(ATTEMPT_WINDOW.toMillis());
  }
}
