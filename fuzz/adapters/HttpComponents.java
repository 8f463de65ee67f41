// An adapter for HttpComponents Core 5: its blocking connections, with their default settings.
// Only the socket is made up. It gives one byte at a time, so that no buffer hides where a message
// ends.
import java.io.*;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.*;
import org.apache.hc.core5.http.*;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.io.*;
import org.apache.hc.core5.http.message.MessageSupport;
import org.apache.hc.core5.util.VersionInfo;

public class HttpComponents extends Socket {
    static final HexFormat HEX = HexFormat.of();
    final ByteArrayInputStream source;
    final int length;
    final StringBuilder reply = new StringBuilder();

    HttpComponents(byte[] stream) throws IOException {
        super((java.net.SocketImpl) null);
        length = stream.length;
        source = new ByteArrayInputStream(stream) {
            @Override public int read(byte[] to, int offset, int most) {
                return super.read(to, offset, Math.min(most, 1));
            }
        };
    }

    @Override public InputStream getInputStream() {
        return source;
    }

    static String hex(String text) {
        return HEX.formatHex(text.getBytes(StandardCharsets.ISO_8859_1));
    }

    void complete(String start, HttpEntity entity) throws IOException {
        byte[] body = entity == null ? new byte[0] : entity.getContent().readAllBytes();
        reply.append(" ok " + start + " end=" + (length - source.available()) + " body=" + HEX.formatHex(body));
    }

    void readRequests() throws IOException, HttpException {
        var connection = new DefaultBHttpServerConnection("http", Http1Config.DEFAULT);
        connection.bind(this);
        for (ClassicHttpRequest request; (request = connection.receiveRequestHeader()) != null;) {
            connection.receiveRequestEntity(request);
            complete("method=" + hex(request.getMethod()), request.getEntity());
            if (request.getMethod().equals("CONNECT")) {
                return;
            }
        }
    }

    // As HttpRequestExecutor does, but this leaves HTTP after a 101, or a 2xx to CONNECT.
    void readResponses(List<String> requests) throws IOException, HttpException {
        var connection = new DefaultBHttpClientConnection(Http1Config.DEFAULT);
        connection.bind(this);
        for (int answered = 0; source.available() > 0;) {
            String method = requests.get(answered % requests.size()).replace("+upgrade", "");
            ClassicHttpResponse response = connection.receiveResponseHeader();
            int status = response.getCode();
            boolean switches = status == 101 || method.equals("CONNECT") && status / 100 == 2;
            if (!switches && MessageSupport.canResponseHaveBody(method, response)) {
                connection.receiveResponseEntity(response);
            }
            complete("status=" + status, response.getEntity());
            if (switches) {
                return;
            }
            answered += status >= 200 ? 1 : 0;
        }
    }

    public static void main(String[] arguments) throws IOException {
        var version = VersionInfo.loadVersionInfo("org.apache.hc.core5", null);
        System.out.println("parser httpcore/" + (version == null ? "5" : version.getRelease()));
        var lines = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = lines.readLine()) != null;) {
            List<String> words = List.of(line.split(" "));
            var run = new HttpComponents(HEX.parseHex(words.get(2)));
            try {
                if (words.get(1).equals("request")) {
                    run.readRequests();
                } else {
                    run.readResponses(words.subList(3, words.size()));
                }
            } catch (ConnectionClosedException | TruncatedChunkException error) {
                run.reply.append(" incomplete");
            } catch (IOException | HttpException | RuntimeException error) {
                // Its server, too, closes the connection on any of these.
                run.reply.append(" refused error=" + hex(error.toString()));
            }
            System.out.println(words.get(0) + run.reply);
        }
    }
}
