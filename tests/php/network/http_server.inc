<?php
// Answers with the `reply` in the query, or else with the request itself. Given a certificate, it speaks TLS.
require __DIR__ . '/support.inc';

$context = stream_context_create(['ssl' => json_decode($argv[1] ?? '[]', true)]);
$server = stream_socket_server((isset($argv[1]) ? 'tls' : 'tcp') . '://127.0.0.1:0', context: $context);
foreach (serve($server) as $_) {
    if (!$client = @stream_socket_accept($server)) {
        continue;
    }
    for ($request = ''; ($line = @fgets($client)) !== false && ($request .= $line) && $line != "\r\n";);
    if (preg_match('/^Content-Length: ([1-9]\d*)/mi', $request, $length)) {
        $request .= stream_get_contents($client, $length[1]);
    }
    $reply = preg_match('/^\S+ \S*?\?reply=(\S*)/', $request, $match) ? urldecode($match[1]) : "HTTP/1.1 200 OK\r\n\r\n$request";
    match ($reply) {
        'silence' => fread($client, 1),
        'large' => fwrite($client, "HTTP/1.1 200 OK\r\n\r\n" . str_repeat('0123456789', 30000)),
        default => @fwrite($client, $reply),
    };
    fclose($client);
}
