package io.weft.client.follow;

import io.netty.buffer.ByteBuf;
import io.weft.core.control.Message;
import io.weft.core.net.Address;
import io.weft.core.net.JobSecret;
import io.weft.core.net.Link;
import io.weft.core.net.Transport;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Questions to a job's master, one at a time, each with a deadline. For one thread; the transport's
 * own thread only queues what it receives.
 */
final class MasterClient implements AutoCloseable {
  private final Transport transport;
  private @Nullable Connection connection;

  MasterClient(JobSecret secret) {
    // The transport's failures need no handler: it closes the link, and the question goes
    // unanswered.
    this.transport = new Transport("weft-client", secret, crash -> {});
  }

  /**
   * Sends a question and returns the answer, or empty if the master is gone or silent. After an
   * empty result the next question opens a new link.
   */
  <T extends Message> Optional<T> ask(
      Address master, Message question, Class<T> answerType, Duration deadline) {
    if (connection == null
        || !connection.received.isEmpty()
        || !connection.address.equals(master)) {
      hangUp();
      connection = new Connection(master, question);
    } else {
      question.sendOn(connection.link);
    }
    Optional<T> answer =
        connection.await(deadline).filter(answerType::isInstance).map(answerType::cast);
    if (answer.isEmpty()) {
      // A late answer must not be taken for that of the next question.
      hangUp();
    }
    return answer;
  }

  /**
   * Waits that long, or until the master closes the link. Returns false, at once, if there is no
   * link.
   */
  boolean awaitHangUp(Duration time) throws InterruptedException {
    if (connection == null) {
      return false;
    }
    if (connection.received.poll(time.toMillis(), TimeUnit.MILLISECONDS) != null) {
      hangUp();
    }
    return true;
  }

  @Override
  public void close() {
    transport.close();
  }

  private void hangUp() {
    if (connection != null) {
      connection.link.close();
      connection = null;
    }
  }

  private final class Connection implements Link.Listener {
    private final Address address;
    private final Message first;

    /** Answers, and an empty value once the link has closed. A master says nothing unasked. */
    private final BlockingQueue<Optional<Message>> received = new LinkedBlockingQueue<>();

    private final Link link;

    Connection(Address address, Message first) {
      this.address = address;
      this.first = first;
      this.link = transport.dial(address, this);
    }

    Optional<Message> await(Duration deadline) {
      try {
        Optional<Message> next = received.poll(deadline.toMillis(), TimeUnit.MILLISECONDS);
        return Objects.requireNonNullElse(next, Optional.empty());
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        return Optional.empty();
      }
    }

    @Override
    public void onOpen(Link opened) {
      first.sendOn(opened);
    }

    @Override
    public void onFrame(Link from, ByteBuf frame) {
      Message message = Message.read(frame);
      if (!(message instanceof Message.Heartbeat)) {
        received.add(Optional.of(message));
      }
    }

    @Override
    public void onClose(Link gone) {

      received.add(Optional.empty());
    }
  }
}
