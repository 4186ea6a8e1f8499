<?php
// A name server for example.test. Its TXT records do not fit a datagram, and it fails for broken.test.
require __DIR__ . '/support.inc';

function reply_to(string $query, bool $is_datagram): string
{
    $text = fn(string $text) => chr(strlen($text)) . $text;
    $own = "\xC0\x0C";
    $record = fn(int $type, string $data) => $own . pack('nnNn', $type, 1, 300, strlen($data)) . $data;
    $data = [
        1 => "\x7F\0\0\2",
        6 => $text('ns') . $own . $text('a.b') . $own . pack('N5', 1, 2, 3, 4, 5),
        12 => "\xC0" . chr(strlen($query) + 12),
        15 => pack('n', 10) . $text('mail') . $own,
        16 => $text('one') . $text('two'),
        28 => inet_pton('::1'),
        33 => pack('n3', 1, 2, 443) . $own,
        257 => "\0" . $text('issue') . 'ca.test',
    ];
    $question = substr($query, 12);
    $type = unpack('n', substr($question, -4))[1];
    $header = fn(int $flags, int ...$counts) => substr($query, 0, 2) . pack('n5', 0x8000 | $flags, 1, ...$counts) . $question;
    return match (true) {
        str_starts_with($question, "\6broken") => $header(2, 0, 0, 0),
        !str_starts_with($question, "\7example\4test\0") => $header(3, 0, 0, 0),
        !isset($data[$type]) => $header(0, 0, 0, 0),
        $type == 16 && $is_datagram => $header(0x200, 0, 0, 0),
        default => $header(0, 1, 1, 1) . $record($type, $data[$type]) . $record(2, $text('ns') . $own) . $record(1, $data[1]),
    };
}

do {
    $datagrams = stream_socket_server('udp://127.0.0.1:0', flags: STREAM_SERVER_BIND);
} while (!$streams = @stream_socket_server(stream_socket_get_name($datagrams, false)));
foreach (serve($datagrams, $streams) as $socket) {
    if ($socket === $datagrams) {
        $query = stream_socket_recvfrom($socket, 512, 0, $peer);
        stream_socket_sendto($socket, reply_to($query, true), 0, $peer);
    } else {
        $client = stream_socket_accept($socket);
        $reply = reply_to(stream_get_contents($client, unpack('n', fread($client, 2))[1]), false);
        fwrite($client, pack('n', strlen($reply)) . $reply);
    }
}
