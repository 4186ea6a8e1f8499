<?php
require __DIR__ . '/../network/support.inc';

chdir(__DIR__ . '/fixtures');
$serve = fn(array $options) => start_server(__DIR__ . '/../network/http_server.inc', json_encode($options + ['local_pk' => 'P-256.key']));
function fetch(string $label, string $address, array $options): void
{
    $body = file_get_contents("https://$address/?reply=" . urlencode("HTTP/1.1 200 OK\n\nfine"), context: stream_context_create(['ssl' => $options]));
    show($label, $body);
}
$trust = ['cafile' => 'root.crt'];
$named = ['rsa.test' => ['local_cert' => 'rsa.crt', 'local_pk' => 'rsa-2048.key']];
$server = $serve(['local_cert' => 'server.crt', 'alpn_protocols' => 'b,c', 'SNI_server_certs' => $named]);

fetch('by default', $server, []);
fetch('trusted', $server, $trust);
fetch('another root', $server, ['cafile' => 'self-signed.crt', 'allow_self_signed' => true]);
fetch('too deep', $server, $trust + ['verify_depth' => 0]);
fetch('unverified', $server, ['verify_peer' => false]);
foreach (['SERVER.test', 'a.wild.test', 'a.b.wild.test', 'wild.test', 'other.test', 'rsa.test'] as $name) {
    fetch($name, $server, $trust + ['peer_name' => $name]);
}
fetch('no indication', $server, $trust + ['peer_name' => 'rsa.test', 'SNI_enabled' => false]);
fetch('any name', $server, $trust + ['peer_name' => 'other.test', 'verify_peer_name' => false]);
fetch('name alone', $server, ['verify_peer' => false, 'peer_name' => 'other.test']);
fetch('pinned', $server, $trust + ['peer_fingerprint' => ['sha256' => openssl_x509_fingerprint('file://server.crt', 'sha256')]]);
fetch('mispinned', $server, $trust + ['peer_fingerprint' => sha1('')]);
fetch('not a bundle', $server, ['cafile' => 'P-256.key']);

mkdir($directory = sys_get_temp_dir() . '/capath-' . getmypid());
copy('root.crt', $hashed = "$directory/" . openssl_x509_parse('file://root.crt')['hash'] . '.0');
fetch('capath', $server, ['capath' => $directory]);
unlink($hashed);
rmdir($directory);
show('large', md5(file_get_contents("https://$server/?reply=large", context: stream_context_create(['ssl' => $trust]))));

fetch('expired', $serve(['local_cert' => 'expired.crt']), $trust + ['peer_name' => 'server.test']);
$own = $serve(['local_cert' => 'self-signed.crt', 'local_pk' => 'encrypted.key', 'passphrase' => 'secret']);
fetch('self-signed', $own, $trust + ['peer_name' => 'self.test']);
fetch('allowed', $own, ['allow_self_signed' => true, 'peer_name' => 'self.test']);
fetch('its own root', $own, ['cafile' => 'self-signed.crt', 'peer_name' => 'self.test']);

$strict = $serve(['local_cert' => 'server.crt', 'verify_peer' => true, 'verify_peer_name' => false] + $trust);
foreach (['client.crt', 'self-signed.crt'] as $identity) {
    $context = stream_context_create(['ssl' => $trust + ['local_cert' => $identity, 'local_pk' => 'P-256.key']]);
    show($identity, is_string(@file_get_contents("https://$strict/", context: $context)));
}

foreach (['tlsv1.2', 'tls'] as $scheme) {
    $context = stream_context_create(['ssl' => $trust + ['capture_peer_cert' => true, 'capture_peer_cert_chain' => true, 'alpn_protocols' => 'a,c']]);
    $stream = stream_socket_client("$scheme://$server", context: $context);
    ['peer_certificate' => $leaf, 'peer_certificate_chain' => $chain] = stream_context_get_options($stream)['ssl'];
    ['protocol' => $version, 'alpn_protocol' => $protocol] = stream_get_meta_data($stream)['crypto'];
    fwrite($stream, "GET /?reply=one%0Atwo\r\n\r\n");
    show($scheme, $version, $protocol, openssl_x509_parse($leaf)['name'], count($chain), fgets($stream), stream_get_contents($stream), feof($stream));
    fclose($stream);
}

// Both ends in one process, which only works if neither blocks.
$listener = stream_socket_server('tcp://127.0.0.1:0', context: stream_context_create(['ssl' => ['local_cert' => 'server.crt', 'local_pk' => 'P-256.key']]));
$client = stream_socket_client(stream_socket_get_name($listener, false), context: stream_context_create(['ssl' => $trust]));
$accepted = stream_socket_accept($listener);
stream_set_blocking($client, false);
stream_set_blocking($accepted, false);
show('unfinished', stream_socket_enable_crypto($client, true, STREAM_CRYPTO_METHOD_TLS_CLIENT));
for ($done = [0, 0]; in_array(0, $done, true) && !in_array(false, $done, true);) {
    $done[0] = $done[0] ?: stream_socket_enable_crypto($accepted, true, STREAM_CRYPTO_METHOD_TLS_SERVER);
    $done[1] = $done[1] ?: stream_socket_enable_crypto($client, true, STREAM_CRYPTO_METHOD_TLS_CLIENT);
}
show('upgraded', $done, fread($accepted, 1));
$sent = str_repeat(hash('sha256', 'filler'), 1 << 13);
for ($rest = $sent, $received = ''; strlen($received) < strlen($sent); $received .= fread($accepted, 65536)) {
    $rest = substr($rest, fwrite($client, $rest));
}
show('transferred', $received === $sent);
show('silent peer', stream_socket_client('tls://' . stream_socket_get_name($listener, false), timeout: 0.05, context: stream_context_create(['ssl' => $trust])));
