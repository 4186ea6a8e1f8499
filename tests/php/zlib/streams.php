<?php
require __DIR__ . '/../pdo/attempt.inc';

$file = tempnam(sys_get_temp_dir(), 'gz');
$text = implode("\n", range(1, 30000));
foreach (['w', 'w1', 'wb9h', 'wT'] as $mode) {
    $stream = gzopen($file, $mode);
    echo shown([gzwrite($stream, $text), gzputs($stream, 'abc', 2), gzseek($stream, 3, SEEK_CUR), gztell($stream), gzread($stream, 1), gzclose($stream)]);
    echo ' ', crc32(file_get_contents($file)), ' ', crc32(file_get_contents("compress.zlib://$file")), "\n";
}
file_put_contents("compress.zlib://$file", "first\nsecond\n", 0, stream_context_create(['zlib' => ['level' => 9]]));
$stream = gzopen($file, 'a');
fwrite($stream, 'third');
unset($stream);
file_put_contents($file, 'ignored', FILE_APPEND);
echo bin2hex(file_get_contents($file)), shown([gzfile($file), readgzfile($file)]), "\n";
$stream = gzopen($file, 'r');
attempt('read', fn() => [gzgetc($stream), gzgets($stream), gzgets($stream, 3), gztell($stream), gzeof($stream), gzread($stream, 99), gzeof($stream)]);
attempt('seek', fn() => [gzrewind($stream), gzseek($stream, 13), gzseek($stream, 0, SEEK_END), gzpassthru($stream), gzwrite($stream, 'x')]);
attempt('about', fn() => [gzrewind($stream), stream_get_meta_data($stream), fstat($stream), flock($stream, LOCK_SH), fflush($stream)]);
file_put_contents($file, substr(gzencode($text), 0, 500));
attempt('cut', fn() => strlen(file_get_contents("compress.zlib://$file")));
file_put_contents($file, substr_replace(gzencode('short'), 'x', -6, 1));
attempt('broken', fn() => gzread(gzopen($file, 'r'), 99));
attempt('both ways', fn() => gzopen($file, 'r+'));
attempt('mode', fn() => gzopen($file, 'c'));
attempt('missing', fn() => [gzfile('missing.gz'), fopen('compress.zlib://missing.gz', 'r')]);

foreach ([null, 1, ['level' => 9, 'window' => 31, 'memory' => 2], ['level' => 10, 'window' => 99, 'memory' => 0], true] as $params) {
    $stream = fopen($file, 'w');
    stream_filter_append($stream, 'zlib.deflate', 0, ...($params === null ? [] : [$params]));
    fwrite($stream, $text);
    fflush($stream);
    fwrite($stream, 'end');
    fclose($stream);
    $stream = fopen($file, 'r');
    stream_filter_append($stream, 'zlib.inflate', 0, ['window' => $params['window'] ?? -15]);
    echo crc32(file_get_contents($file)), ' ', (int) (stream_get_contents($stream) === "{$text}end"), "\n";
}
file_put_contents($file, "\xff\xff");
attempt('bad filter input', fn() => file_get_contents("php://filter/zlib.inflate/resource=$file"));
attempt('listed', fn() => [in_array('zlib.*', stream_get_filters()), in_array('compress.zlib', stream_get_wrappers())]);
unlink($file);
