// Usage: node back_end.js [RECORDER_PORT]
// Echoes each request's body, once it is whole. With a port, it first tells the recorder there
// what it took the request to be.
const http = require('http');
const net = require('net');
const recorder = Number(process.argv[2]);

function record(request, body, then) {
  const socket = net.connect(recorder, '127.0.0.1').on('close', then).resume();
  socket.write(`${request.method} ${request.url} HTTP/1.1\r\nHost: ${request.headers.host}\r\n` +
               `Content-Length: ${body.length}\r\n\r\n`, 'latin1');
  socket.end(body);
}

const server = http.createServer({maxHeaderSize: 1 << 17}, (request, response) => {
  const pieces = [];
  request.on('data', piece => pieces.push(piece)).on('end', () => {
    const body = Buffer.concat(pieces);
    const answer = () => {
      response.setHeader('X-Port', request.socket.remotePort);
      response.write(body);
      response.addTrailers({'X-Size': body.length});
      response.end();
    };
    recorder ? record(request, body, answer) : answer();
  });
});
if (!recorder) {
  server.on('upgrade', (request, socket) => socket.end(
      `HTTP/1.1 101 Go\r\nConnection: upgrade\r\nUpgrade: ${request.headers.upgrade}\r\n\r\ntunnelled`));
}
server.listen(0, '127.0.0.1', () => console.log(`listening on ${server.address().port}`));
