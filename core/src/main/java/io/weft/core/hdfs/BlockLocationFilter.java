package io.weft.core.hdfs;

import com.google.common.collect.ObjectArrays;
import java.io.Closeable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.hdfs.protocol.ClientProtocol;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.hdfs.protocol.LocatedBlock;
import org.apache.hadoop.hdfs.protocol.LocatedBlocks;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.ipc.RemoteException;
import org.jspecify.annotations.Nullable;

/**
 * Intercepts the calls of HDFS's client to the NameNode, so that the client avoids unreachable
 * DataNodes: a new block is never placed on one, and a read tries one last. Safe for any thread.
 */
final class BlockLocationFilter implements InvocationHandler, Closeable {
  // The places of the arguments of ClientProtocol.addBlock.
  private static final int FILE = 0;
  private static final int CLIENT = 1;
  private static final int EXCLUDED = 3;
  private static final int FILE_ID = 4;

  private final ClientProtocol nameNode;
  private final DataNodeProbe probe;

  /** The files whose next block is being chosen just now. */
  private final Set<Object> placing = ConcurrentHashMap.newKeySet();

  BlockLocationFilter(ClientProtocol nameNode, DataNodeProbe probe) {
    this.nameNode = nameNode;
    this.probe = probe;
  }

  /**
   * What the client calls in place of the NameNode. It has the class that the JVM has already made
   * for the client's own proxy.
   */
  Object proxy() {
    return Proxy.newProxyInstance(
        ClientProtocol.class.getClassLoader(), new Class<?>[] {ClientProtocol.class}, this);
  }

  /**
   * Whether a new block is being chosen for the file. That block may yet be given back, so an
   * unreachable DataNode in it does not mean that the write is stuck.
   */
  boolean isPlacing(String file) {
    return placing.contains(file);
  }

  /** Hadoop closes a proxy through its handler. */
  @Override
  public void close() {
    RPC.stopProxy(nameNode);
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {

    if (method.getName().equals("addBlock")) {
      placing.add(arguments[FILE]);
      try {
        return placeOnReachableNodes(method, arguments);
      } finally {
        placing.remove(arguments[FILE]);
      }
    }
    Object answer = forward(method, arguments);
    if (answer instanceof LocatedBlocks blocks) {
      blocks.getLocatedBlocks().forEach(this::putReachableNodeFirst);
    }
    return answer;
  }

  /**
   * Asks for a new block. While a block has an unreachable DataNode, gives it back and asks for
   * another without that node, as HDFS's client would do only after a time-out.
   */
  private Object placeOnReachableNodes(Method addBlock, Object[] asked) throws Throwable {
    Object[] narrowed = asked.clone();
    LocatedBlock block = (LocatedBlock) forward(addBlock, asked);
    for (List<DatanodeInfo> lost = probe.unreachable(block);
        !lost.isEmpty();
        lost = probe.unreachable(block)) {
      nameNode.abandonBlock(
          block.getBlock(), (Long) asked[FILE_ID], (String) asked[FILE], (String) asked[CLIENT]);
      narrowed[EXCLUDED] =
          ObjectArrays.concat(
              Objects.requireNonNullElse((DatanodeInfo[]) narrowed[EXCLUDED], new DatanodeInfo[0]),
              lost.toArray(DatanodeInfo[]::new),
              DatanodeInfo.class);
      try {
        block = (LocatedBlock) forward(addBlock, narrowed);
      } catch (RemoteException tooFewNodes) {
        // Too few DataNodes are left. Ask again without excluding the unreachable ones, which may
        // be back by now.
        return forward(addBlock, asked);
      }
    }
    return block;
  }

  private void putReachableNodeFirst(LocatedBlock block) {
    // An erasure-coded block is left alone, because the order of its nodes says which part each
    // holds.
    List<DatanodeInfo> nodes = DataNodeProbe.nodesOf(block);
    if (block.isStriped() || nodes.size() < 2) {
      return;
    }
    for (int left = nodes.size(); left > 0 && !probe.isReachable(nodes.get(0)); left--) {
      Collections.rotate(nodes, -1);
      block.updateCachedStorageInfo();
    }
  }

  private Object forward(Method method, Object[] arguments) throws Throwable {
    try {
      return method.invoke(nameNode, arguments);
    } catch (InvocationTargetException e) {
      throw Objects.requireNonNullElse(e.getCause(), e);
    }
  }
}
