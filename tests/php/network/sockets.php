<?php
require __DIR__ . '/support.inc';

$server = stream_socket_server('tcp://127.0.0.1:0', $code, $message);
$address = stream_socket_get_name($server, false);
show('server', $code, $message, $address, stream_socket_get_name($server, true), stream_get_meta_data($server));
show('nobody', stream_socket_accept($server, 0.01));
show('taken', stream_socket_server($address, $code, $message), $code, $message);

$client = stream_socket_client("tcp://$address");
$accepted = stream_socket_accept($server, 5, $peer);
show('names', $peer === stream_socket_get_name($client, false), $address === stream_socket_get_name($client, true));
show('accepted', stream_get_meta_data($accepted));
fwrite($client, "one\ntwo\nthree");
show('lines', fgets($accepted), stream_get_line($accepted, 100, "\n"), fread($accepted, 100), feof($accepted));
stream_set_timeout($accepted, 0, 10000);
show('timeout', fread($accepted, 10), fgets($accepted), stream_get_meta_data($accepted)['timed_out'], feof($accepted));
stream_set_timeout($accepted, 5);
stream_set_blocking($accepted, false);
show('non-blocking', fread($accepted, 10), fgets($accepted), stream_get_meta_data($accepted));
stream_socket_sendto($client, 'abc');
[$read, $write, $except] = [['a' => $accepted, 'c' => $client], null, null];
show('select', stream_select($read, $write, $except, 5), array_keys($read));
show('peek', stream_socket_recvfrom($accepted, 2, STREAM_PEEK), stream_socket_recvfrom($accepted, 9));
$block = str_repeat('x', 1 << 20);
for ($blocks = 0; fwrite($accepted, $block) > 0; $blocks++);
show('filled', $blocks > 0);
stream_set_blocking($accepted, true);
fwrite($client, 'last');
show('shutdown', stream_socket_shutdown($client, STREAM_SHUT_WR), stream_get_contents($accepted), feof($accepted));
show('broken', fwrite($client, 'more'), fseek($client, 0));
attempt('mode', fn() => stream_socket_shutdown($client, 7));
attempt('length', fn() => stream_socket_recvfrom($client, 0));
attempt('method', fn() => stream_socket_enable_crypto($client, true));

[$host, $port] = explode(':', $address);
$first = fsockopen($host, $port);
fclose(stream_socket_accept($server));
show('closed', fread($first, 1), feof($first));
show('persistent', pfsockopen($host, $port) === pfsockopen($host, $port));
stream_socket_accept($server);
$context = stream_context_create(['socket' => ['bindto' => '127.0.0.1:0', 'tcp_nodelay' => true]]);
$later = stream_socket_client($address, flags: STREAM_CLIENT_CONNECT | STREAM_CLIENT_ASYNC_CONNECT, context: $context);
fwrite($accepted = stream_socket_accept($server), 'async');
show('async', fread($later, 9));

$closed = closed_port();
show('refused', stream_socket_client("tcp://$closed", $code, $message), $message);
show('refused', fsockopen(...explode(':', $closed)));
foreach (['tcp://127.0.0.1', 'tcp://[::1', 'carrier://pigeon', ''] as $bad) {
    show('bad', stream_socket_client($bad, $code, $message), $code, $message);
}
attempt('infinite', fn() => stream_socket_client($closed, timeout: INF));

$server = stream_socket_server('udp://127.0.0.1:0', flags: STREAM_SERVER_BIND);
$client = stream_socket_client('udp://' . stream_socket_get_name($server, false));
fwrite($client, 'ping');
show('udp', stream_socket_recvfrom($server, 10, 0, $peer), stream_socket_sendto($server, 'pong', 0, $peer), fread($client, 10));
show('udp', stream_get_meta_data($client)['stream_type'], stream_socket_sendto($server, 'x', 0, 'nonsense'));
show('udp listener', stream_socket_server('udp://127.0.0.1:0', $code, $message), $code, $message);

chdir(sys_get_temp_dir());
foreach (['unix' => STREAM_SERVER_BIND | STREAM_SERVER_LISTEN, 'udg' => STREAM_SERVER_BIND] as $scheme => $flags) {
    $path = 'socket-' . getmypid();
    $server = stream_socket_server("$scheme://$path", flags: $flags);
    $client = stream_socket_client("$scheme://$path");
    fwrite($client, 'local');
    $end = $scheme == 'unix' ? stream_socket_accept($server) : $server;
    show($scheme, fread($end, 9), stream_socket_get_name($client, true) === $path, stream_get_meta_data($end)['stream_type']);
    unlink($path);
    show('gone', @stream_socket_client("$scheme://$path", $code, $message), $code, $message);
}

[$left, $right] = stream_socket_pair(STREAM_PF_UNIX, STREAM_SOCK_STREAM, STREAM_IPPROTO_IP);
fwrite($left, "pair\n");
show('pair', fgets($right), stream_get_meta_data($left), stream_socket_get_name($left, false));
show('no pair', @stream_socket_pair(-1, 0, 0));
show('transports', array_slice(stream_get_transports(), 0, 4));

foreach (['10.0.0.255', '::1', '::', '::1.2.3.4', '::ffff:1.2.3.4', '2001:DB8:0:0:1:0:0:1', '1:0:2:3:4:5:6:7', '1.2.3', '01.2.3.4', ''] as $ip) {
    $packed = inet_pton($ip);
    show($ip, bin2hex($packed), inet_ntop($packed), ip2long($ip));
}
show('long2ip', long2ip(0), long2ip(-1), long2ip(0x1_7F00_0001));
show('hosts', gethostbyname('127.0.0.1'), gethostbynamel('127.0.0.1'), gethostbyaddr('no address'));
show('long name', strlen(gethostbyname(str_repeat('a', 300))), gethostbynamel(str_repeat('a', 300)));
// Without these files the functions have nothing to answer from.
$listed = fn($file, $pattern) => (bool) preg_match($pattern, (string) @file_get_contents($file));
show('reverse', !$listed('/etc/hosts', '/^127\.0\.0\.1\s+localhost\s/m') || gethostbyaddr('127.0.0.1') === 'localhost');
show('services', $listed('/etc/services', '~^ssh\s+22/tcp~m') === (getservbyname('ssh', 'tcp') === 22 && getservbyport(22, 'tcp') === 'ssh'));
show('protocols', $listed('/etc/protocols', '/^udp\s+17/m') === (getprotobyname('udp') === 17 && getprotobynumber(17) === 'udp'));
show('unknown', getservbyname('no such', 'tcp'), getservbyport(22, 'no such'), getprotobyname('no such'), getprotobynumber(999));
$loopback = net_get_interfaces()['lo'];
show('loopback', $loopback['up'], array_slice(array_column($loopback['unicast'], null, 'address')['127.0.0.1'], 1));
