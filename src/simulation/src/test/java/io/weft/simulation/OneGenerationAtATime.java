package io.weft.simulation;

/** A server takes frames only of the generation that it was last ordered to serve. */
final class OneGenerationAtATime implements Invariant {
  @Override
  public void onTaken(ServerProgram server, Request request) {
    require(
        request.generation() == server.generation(),
        "%s, of generation %s, took %s",
        server.name,
        server.generation(),
        request);
  }
}
