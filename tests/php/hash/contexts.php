<?php
require __DIR__ . '/../strings/report.inc';

// Lengths on both sides of every block size and of every point at which padding takes another block.
$message = str_repeat('Sphinx of black quartz, judge my vow. ', 8);
foreach (hash_algos() as $name) {
    $digests = '';
    foreach ([0, 1, 15, 16, 31, 32, 55, 56, 64, 117, 118, 128, 300] as $length) {
        $digests .= hash($name, substr($message, 0, $length));
    }
    $context = hash_init($name, options: ['seed' => 3]);
    hash_update($context, 'abc');
    $early = outcome(fn() => str_starts_with($name, 'murmur') ? $context->__serialize()[2][0] : md5(serialize($context)));
    hash_update($context, $message);
    $resumed = outcome(function () use ($context) {
        $copy = unserialize(serialize($context));
        hash_update($copy, 'more');
        return md5(hash_final($copy));
    });
    echo $name, ' ', md5($digests), " $early $resumed\n";
}
echo implode(' ', hash_hmac_algos()), "\n";

$restore = fn(mixed ...$data) => hash_final(unserialize('O:11:"HashContext"' . substr(serialize($data), 1)));
echo outcome($restore, 'murmur3c', 0, [1, 2, 3, 4, 0x68676665, 0x6A69DEE4, 7, 0x76DCFD06, 150], 2, []), "\n";
echo outcome($restore, 'murmur3f', 0, [1, 2, 3, 4, 0x666521A0, 0x6A696867, 0x0C0E9D06, 9, 150], 2, []), "\n";
echo outcome($restore, 'murmur3a', 0, [1, 0x6A690002, 150], 2, []), "\n";
echo outcome($restore, 'md4', 0, [1, 2, 'three'], 2, []), "\n";
echo outcome($restore, 'md2', 0, [str_repeat('s', 48), str_repeat('c', 16), str_repeat('b', 16), 99], 2, []), "\n";
echo outcome($restore, 'adler32', 0, [1], 3, []), "\n";
echo outcome($restore, 'xxh3', 0, [], 2, []), "\n";
echo outcome($restore, 'none', 0, [], 2, []), "\n";
echo outcome($restore, 'md5'), "\n";
echo outcome('serialize', hash_init('md5', HASH_HMAC, 'key')), "\n";
echo outcome($context->__unserialize(...), []), "\n";
echo shown($context->__debugInfo()), "\n";
hash_final($context);
echo outcome(fn() => clone $context), "\n", outcome('serialize', $context), "\n";

each_call('hash_file', ['tiger192,4', 'data:,abc']);
each_call('hash_hmac_file', ['haval160,4', 'data:,abc', 'key']);
each_call('sha1_file', 'data:,abc');
$context = hash_init('snefru');
echo shown([hash_update_file($context, 'data:,abc'), hash_update_stream($context, fopen('data:,defg', 'r'), 3), hash_final($context)]), "\n";
