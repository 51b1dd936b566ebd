// Serves the repositories under GIT_PROJECT_ROOT over smart HTTP on loopback, to one user: git-server.js PORT
// USER:PASSWORD
const { spawnSync } = require('node:child_process');
const { createServer } = require('node:http');
const { buffer } = require('node:stream/consumers');

const [port, login] = process.argv.slice(2);

createServer(async (request, response) => {
  if (request.headers.authorization !== `Basic ${Buffer.from(login).toString('base64')}`) {
    response.writeHead(401, { 'www-authenticate': 'Basic realm="git"' }).end();
    return;
  }
  const { pathname, search } = new URL(request.url, 'http://localhost');
  const env = {
    ...process.env,
    GIT_HTTP_EXPORT_ALL: '1',
    PATH_INFO: pathname,
    QUERY_STRING: search.slice(1),
    REQUEST_METHOD: request.method,
    CONTENT_TYPE: request.headers['content-type'],
    HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
  };
  const { stdout } = spawnSync('git', ['http-backend'], { env, input: await buffer(request), maxBuffer: 1 << 28 });
  const end = stdout.indexOf('\r\n\r\n');
  const { Status = '200', ...headers } = Object.fromEntries(
    stdout
      .subarray(0, end)
      .toString()
      .split('\r\n')
      .map((line) => line.split(': ')),
  );
  response.writeHead(parseInt(Status), headers).end(stdout.subarray(end + 4));
}).listen(Number(port), '127.0.0.1');
