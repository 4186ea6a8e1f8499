<?php
require __DIR__ . '/../strings/report.inc';

$names = 'md2 md4 md5 sha1 sha224 sha256 sha384 sha512/224 sha512/256 sha512 sha3-224 sha3-256 sha3-384 sha3-512 ripemd128 '
    . 'ripemd160 ripemd256 ripemd320 whirlpool tiger128,3 tiger160,3 tiger192,3 gost gost-crypto adler32 crc32 crc32b crc32c '
    . 'fnv132 fnv1a32 fnv164 fnv1a64 joaat murmur3a murmur3c murmur3f xxh32 xxh64 xxh3 xxh128';
$long = str_repeat('The five boxing wizards jump quickly. ', 9);
foreach (explode(' ', $names) as $name) {
    $context = hash_init($name, options: ['seed' => 7]);
    hash_update($context, 'abc');
    $copy = hash_copy($context);
    hash_update($context, $long);
    echo $name, ' ', md5(hash($name, '') . hash_final($context) . hash_final($copy) . outcome('hash_hmac', $name, 'data', $long)), "\n";
}
each_call('hash_final', $context);
each_call('hash_pbkdf2', ['sha1', 'password', 'salt', 3, 45], ['md5', 'password', 'salt', 1, 0, true], ['md5', '', '', 0]);
each_call('hash_hkdf', ['sha256', 'key', 40, 'info', 'salt'], ['md5', 'key', 9999]);
each_call('hash_equals', ['a', 'a'], ['a', 'ab'], [1, 'a']);
each_call('md5 sha1 crc32', 'abc');
