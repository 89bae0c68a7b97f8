package io.weft.am.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import io.weft.core.Json;

/** The answer to a request. For a redirect, the body holds the new location. */
record HttpReply(HttpResponseStatus status, String type, String body) {
  static HttpReply ok(String type, String body) {
    return new HttpReply(HttpResponseStatus.OK, type, body);
  }

  static HttpReply json(Object value) {
    return ok("application/json", Json.write(value));
  }

  static HttpReply text(HttpResponseStatus status, String body) {
    return new HttpReply(status, "text/plain", body);
  }

  FullHttpResponse toResponse() {
    FullHttpResponse response =
        new DefaultFullHttpResponse(
            HttpVersion.HTTP_1_1, status, Unpooled.wrappedBuffer(body.getBytes(UTF_8)));
    response
        .headers()
        .set(HttpHeaderNames.CONTENT_TYPE, type + "; charset=utf-8")
        .setInt(HttpHeaderNames.CONTENT_LENGTH, response.content().readableBytes())
        .set(HttpHeaderNames.CACHE_CONTROL, "no-store")
        .set(HttpHeaderNames.CONNECTION, "close")
        .set("X-Content-Type-Options", "nosniff");
    if (status.equals(HttpResponseStatus.FOUND)) {
      response.headers().set(HttpHeaderNames.LOCATION, body);
    }
    return response;
  }
}
