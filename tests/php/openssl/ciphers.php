<?php
require __DIR__ . '/../network/support.inc';

$key = hash('sha256', 'key', true);
$text = str_repeat('The quick brown fox. ', 60);
$modes = ['cbc', 'ecb', 'cfb', 'cfb8', 'ofb', 'ctr', 'gcm', 'ccm'];
$names = [...array_map(fn($mode) => "aes-128-$mode", $modes), 'AES-192-CBC', 'aes256', 'id-aes256-gcm', 'chacha20', 'chacha20-poly1305'];
foreach ([...$names, 'des-ede3-cbc', 'des-ede3', 'des-ede3-cfb8', 'des-ede-ofb'] as $name) {
    $iv = substr(str_repeat("\xFE\xFF", 8), 0, openssl_cipher_iv_length($name));
    $results = [openssl_cipher_key_length($name), strlen($iv)];
    foreach ([0, 16, 33, 1100] as $length) {
        $sealed = openssl_encrypt(substr($text, 0, $length), $name, $key, 0, $iv, $tag, $length > 16 ? 'header' : '');
        $results[] = crc32($sealed . $tag);
        $results[] = openssl_decrypt($sealed, $name, $key, 0, $iv, $tag, $length > 16 ? 'header' : '') === substr($text, 0, $length);
    }
    show($name, ...$results);
}
show('counter carry', openssl_encrypt(str_repeat('x', 40), 'aes-128-ctr', $key, 0, str_repeat("\xFF", 16)));
foreach ([['aes-256-gcm', 1, 4], ['aes-256-gcm', 40, 13], ['aes-256-ccm', 7, 4], ['aes-256-ccm', 13, 10]] as [$name, $ivLength, $tagLength]) {
    $iv = substr($text, 0, $ivLength);
    $sealed = openssl_encrypt('data', $name, $key, 0, $iv, $tag, 'aad', $tagLength);
    $open = fn($data, $tag, $aad) => openssl_decrypt($data, $name, $key, 0, $iv, $tag, $aad);
    show($name, $sealed, bin2hex($tag), $open($sealed, $tag, 'aad'), $open($sealed, ~$tag, 'aad'), $open($sealed, $tag, ''));
    show('forged', $open('AAAA', $tag, 'aad'), $open($sealed, null, 'aad'), $open($sealed, '', 'aad'), $open($sealed, "$tag$text", 'aad'));
}
while (openssl_error_string());

$iv = substr($text, 0, 16);
foreach (['', 'short', $text] as $odd) {
    show('iv', $sealed = openssl_encrypt('data', 'aes-128-cbc', 'k', 0, $odd), openssl_decrypt($sealed, 'aes-128-cbc', 'k', 0, $odd));
}
show('wrong key', openssl_decrypt($sealed, 'aes-128-cbc', 'other', 0, $iv), openssl_error_string(), openssl_error_string());
show('no padding', openssl_encrypt('odd', 'aes-256-ecb', $key, OPENSSL_ZERO_PADDING), openssl_error_string(), openssl_encrypt($iv, 'aes-128-ecb', $key, OPENSSL_ZERO_PADDING));
show('short key', openssl_encrypt('', 'aes-128-ecb', 'k', OPENSSL_DONT_ZERO_PAD_KEY));
show('raw', bin2hex(openssl_encrypt('', 'aes-128-ecb', $key, OPENSSL_RAW_DATA)), openssl_decrypt('', 'aes-128-ecb', $key));
show('stray tag', openssl_decrypt($sealed, 'aes-128-cbc', 'k', 0, $iv, 'tag'));
show('no tag', openssl_encrypt('', 'aes-128-gcm', $key, 0, $iv));
show('no nonce', openssl_encrypt('', 'aes-128-gcm', $key, 0, '', $tag), openssl_encrypt('', 'aes-128-ccm', $key, 0, $iv, $tag));
show('tag length', openssl_encrypt('', 'aes-128-gcm', $key, 0, $iv, $tag, '', 17), openssl_encrypt('', 'aes-128-ccm', $key, 0, 'seven..', $tag, '', 5));
show('unknown', openssl_encrypt('', 'rot13', ''), openssl_cipher_iv_length('rot13'), openssl_digest('', 'crc32'));
show('listed', in_array('aes-256-gcm', openssl_get_cipher_methods()), in_array('des3', openssl_get_cipher_methods()), in_array('des3', openssl_get_cipher_methods(true)));

foreach (['md5', 'SHA1', 'sha-256', 'RSA-SHA384', 'sha512-224', 'sha3-256', 'rmd160'] as $name) {
    show($name, openssl_digest('abc', $name), strlen(openssl_digest('', $name, true)), in_array($name, openssl_get_md_methods(true)));
}
show('pbkdf2', bin2hex(openssl_pbkdf2('password', 'salt', 45, 3)), bin2hex(openssl_pbkdf2('', '', 4, 1, 'sha512')), openssl_pbkdf2('', '', 4, 0));
attempt('pbkdf2', fn() => openssl_pbkdf2('', '', 0, 1));
show('random', strlen($bytes = openssl_random_pseudo_bytes(20, $strong)), $strong, $bytes === openssl_random_pseudo_bytes(20));
attempt('random', fn() => openssl_random_pseudo_bytes(0));
