<?php
require __DIR__ . '/../network/support.inc';

$file = fn($name) => 'file://' . __DIR__ . "/fixtures/$name";
$publicOf = fn($key) => openssl_pkey_get_details($key)['key'];
// Made by PHP, of the text "data".
$signatures = json_decode(file_get_contents($file('signatures.json')), true);

foreach (['rsa-1024' => 'sha256', 'P-256' => 'sha512', 'P-384' => OPENSSL_ALGO_SHA1, 'P-521' => 'sha256', 'ed25519' => 0] as $name => $digest) {
    $key = openssl_pkey_get_private($file("$name.key"));
    $details = openssl_pkey_get_details($key);
    openssl_pkey_export($key, $exported);
    show($name, array_keys($details), $details['bits'], $details['type'], md5(serialize($details)), md5($exported));
    $public = openssl_pkey_get_public($details['key']);
    openssl_sign('data', $signature, $key, $digest);
    show('  signs', openssl_verify('data', $signature, $public, $digest), openssl_verify('date', $signature, $public, $digest));
    show('  agrees', openssl_verify('data', base64_decode($signatures[$name]), $public, $digest), openssl_verify('data', 'junk', $public, $digest));
}

$rsa = openssl_get_privatekey(file_get_contents($file('rsa-1024.key')));
$public = openssl_get_publickey($publicOf($rsa));
show('pkcs1', openssl_sign('data', $signature, $rsa), md5($signature));
openssl_sign('data', $signature, $rsa, 'sha256', OPENSSL_PKCS1_PSS_PADDING);
$verify = fn($signature, $padding) => openssl_verify('data', $signature, $public, 'sha256', $padding);
show('pss', $verify($signature, OPENSSL_PKCS1_PSS_PADDING), $verify($signature, 0), $verify(base64_decode($signatures['pss']), OPENSSL_PKCS1_PSS_PADDING));
foreach ([OPENSSL_PKCS1_PADDING => 'text', OPENSSL_PKCS1_OAEP_PADDING => 'text', OPENSSL_NO_PADDING => str_repeat('x', 128)] as $padding => $text) {
    show('encrypts', openssl_public_encrypt($text, $sealed, $public, $padding), openssl_private_decrypt($sealed, $opened, $rsa, $padding), $opened === $text);
}
show('oaep', openssl_private_decrypt(base64_decode($signatures['oaep']), $opened, $rsa, OPENSSL_PKCS1_OAEP_PADDING, 'sha256'), $opened);
show('too long', openssl_public_encrypt(str_repeat('x', 118), $sealed, $public), openssl_private_decrypt('junk', $opened, $rsa, OPENSSL_PKCS1_OAEP_PADDING));
show('reversed', openssl_private_encrypt('text', $sealed, $rsa), md5($sealed), openssl_public_decrypt($sealed, $opened, $public), $opened);
show('envelope', openssl_seal('letter', $sealed, $keys, [$public], 'aes-128-cbc', $iv), openssl_open($sealed, $opened, $keys[0], $rsa, 'aes-128-cbc', $iv), $opened);
// 3 to the power of an even 160-bit exponent, modulo a 256-bit number.
$info = hex2bin('304d300d06092a864886f70d0101010500033c0030390221') . "\0" . str_repeat("\xC5", 32) . "\x02\x14" . str_repeat("\x42", 20);
$odd = "-----BEGIN PUBLIC KEY-----\n" . chunk_split(base64_encode($info), 64, "\n") . "-----END PUBLIC KEY-----\n";
show('power', openssl_public_encrypt(str_pad("\3", 32, "\0", STR_PAD_LEFT), $power, $odd, OPENSSL_NO_PADDING), bin2hex($power));
show('parts', $publicOf(openssl_pkey_new(['rsa' => openssl_pkey_get_details($rsa)['rsa']])) === $publicOf($rsa));
show('new', openssl_pkey_get_details(openssl_pkey_new(['private_key_bits' => 512]))['bits'], openssl_pkey_new(['private_key_bits' => 100]));

$ec = openssl_pkey_get_private($file('P-256.key'));
$fresh = openssl_pkey_new(['private_key_type' => OPENSSL_KEYTYPE_EC, 'curve_name' => 'prime256v1']);
show('derive', openssl_pkey_derive($publicOf($fresh), $ec) === openssl_pkey_derive($publicOf($ec), $fresh), md5(openssl_pkey_derive($publicOf($ec), $ec)));
show('curves', in_array('secp384r1', openssl_get_curve_names()), openssl_pkey_new(['private_key_type' => OPENSSL_KEYTYPE_EC, 'curve_name' => 'x']));
foreach (['traditional.key', 'encrypted.key'] as $name) {
    show($name, $publicOf(openssl_pkey_get_private([$file($name), 'secret'])) === $publicOf($ec), openssl_pkey_get_private($file($name), 'wrong'));
}
$path = tempnam(sys_get_temp_dir(), 'key');
openssl_pkey_export_to_file($ec, $path, 'secret', ['encrypt_key_cipher' => OPENSSL_CIPHER_AES_128_CBC]);
show('protected', file($path)[0], $publicOf(openssl_pkey_get_private("file://$path", 'secret')) === $publicOf($ec));
show('misused', openssl_sign('', $signature, $public), openssl_verify('', '', $rsa), openssl_sign('', $signature, $rsa, 'x'), openssl_pkey_get_public('junk'));
attempt('array', fn() => openssl_pkey_get_private([1]));
attempt('class', fn() => new OpenSSLAsymmetricKey());
show('freeing', openssl_pkey_free($rsa), openssl_free_key($rsa));

foreach (['root', 'middle', 'server', 'rsa', 'client'] as $name) {
    show($name, openssl_x509_parse($file("$name.crt"), $name != 'rsa'));
}
$server = openssl_x509_read($file('server.crt'));
show('signed', openssl_x509_verify($server, $file('middle.crt')), openssl_x509_verify($server, $public), openssl_x509_verify($file('middle.crt'), $file('root.crt')));
show('owned', openssl_x509_check_private_key($server, $ec), openssl_x509_check_private_key($server, $fresh), $publicOf(openssl_pkey_get_public($server)) === $publicOf($ec));
show('export', openssl_x509_export($server, $text), md5($text), openssl_x509_export_to_file($text, $path), md5_file($path));
show('fingerprint', openssl_x509_fingerprint($server), bin2hex(openssl_x509_fingerprint($server, 'md5', true)));
show('junk', openssl_x509_parse('junk'), openssl_x509_read(substr_replace($text, '', 100, 65)), openssl_x509_free($server));
show('locations', array_keys(openssl_get_cert_locations()));
unlink($path);
