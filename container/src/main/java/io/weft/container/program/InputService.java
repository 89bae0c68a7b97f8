package io.weft.container.program;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.core.Json;
import io.weft.core.Threads;
import io.weft.data.plan.RankShares;
import io.weft.data.plan.Share;
import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.DataOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives a program its share of {@code --input} over a local socket, a thread for each connection.
 *
 * <p>A request is a line of JSON. The answer is chunks, each an int32 length and that many bytes,
 * and then a length of 0; or, after a length of -1, an error's text.
 */
final class InputService {
  private static final Logger LOG = LoggerFactory.getLogger(InputService.class);

  /** Without {@code split} it asks for the list of splits. */
  private record Request(int rank, int ranks, @Nullable Integer split) {}

  private record Described(String path, boolean whole) {}

  private final RankShares shares;
  private final Configuration conf;
  private final Map<Request, List<Share>> known = new ConcurrentHashMap<>();

  private InputService(RankShares shares, Configuration conf) {
    this.shares = shares;
    this.conf = conf;
  }

  static void start(RankShares shares, Configuration conf, Path socket) throws IOException {
    InputService service = new InputService(shares, conf);
    ServerSocketChannel listener =
        ServerSocketChannel.open(StandardProtocolFamily.UNIX)
            .bind(UnixDomainSocketAddress.of(socket));
    ExecutorService threads = Threads.pool("input");
    threads.execute(
        () -> {
          try {
            while (listener.isOpen()) {
              SocketChannel client = listener.accept();
              threads.execute(() -> service.serve(client));
            }
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
  }

  private void serve(SocketChannel client) {
    try (client) {
      String line = new BufferedReader(Channels.newReader(client, UTF_8)).readLine();
      DataOutputStream out = new DataOutputStream(Channels.newOutputStream(client));
      try {
        OutputStream chunks = chunksTo(out);
        answer(Json.read(String.valueOf(line), Request.class), chunks);
        chunks.flush();
        out.writeInt(0);
      } catch (IOException | RuntimeException e) {
        LOG.warn("Could not give the program its input: {}", e.toString());
        out.writeInt(-1);
        out.write(String.valueOf(e.getMessage()).getBytes(UTF_8));
      }
    } catch (IOException e) {
      LOG.info("The program stopped reading its input: {}", e.toString());
    }
  }

  private void answer(Request request, OutputStream out) throws IOException {
    Request whose = new Request(request.rank(), request.ranks(), null);
    List<Share> splits = known.get(whose);
    if (splits == null) {
      if (shares.mostRanks(conf, request.ranks()) < request.ranks()) {
        throw new IOException(
            "--input is too small to give each of %s ranks a share.".formatted(request.ranks()));
      }
      splits = shares.of(conf, request.rank(), request.ranks());
      known.put(whose, splits);
      LOG.info(
          "Rank {} of {} has {} splits of the input.",
          request.rank(),
          request.ranks(),
          splits.size());
    }
    if (request.split() != null) {
      shares.copy(conf, splits.get(request.split()), request.rank(), out);
    } else {
      out.write(
          Json.write(
                  splits.stream()
                      .map(split -> new Described(split.file().uri(), shares.whole()))
                      .toList())
              .getBytes(UTF_8));
    }
  }

  /**
   * Frames what is written as chunks. The buffer in front never writes a single byte, which would
   * lack its length, or an empty array, which would end the answer.
   */
  private static OutputStream chunksTo(DataOutputStream answer) {
    OutputStream unbuffered =
        new FilterOutputStream(answer) {
          @Override
          public void write(byte[] bytes, int from, int length) throws IOException {
            answer.writeInt(length);
            answer.write(bytes, from, length);
          }
        };
    return new BufferedOutputStream(unbuffered, 1 << 16);
  }
}
