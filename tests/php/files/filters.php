<?php
require __DIR__ . '/scratch.inc';

function filtered(string $name, array $options, string ...$pieces): string
{
    $stream = fopen('php://output', 'w');
    ob_start();
    stream_filter_append($stream, "convert.$name", params: $options);
    foreach ($pieces as $piece) {
        fwrite($stream, $piece);
    }
    fclose($stream);
    return ob_get_clean();
}

$options = fn() => pick([], ['binary' => true], ['line-length' => mt_rand(4, 9)], ['line-length' => 8, 'line-break-chars' => "\n"]);
$piece = fn() => text(8, 'a', 'bc', ' ', "\t", '=', "\xE9", "\n", "\r\n");
sample('filtered', fn() => ['base64-encode', $options(), $piece(), $piece()]);
sample('filtered', fn() => ['quoted-printable-encode', $options(), $piece()]);
each_call('filtered', ['quoted-printable-decode', [], 'a=', '4', "1=\r\n", "b=\n=e9"], ['quoted-printable-decode', [], 'a=zz']);
each_call('filtered', ['base64-decode', [], 'YW', "J\njZA", '=='], ['base64-decode', [], '==='], ['other', []]);

class Framer extends php_user_filter
{
    public function filter($in, $out, &$consumed, bool $closing): int
    {
        while ($bucket = stream_bucket_make_writeable($in)) {
            stream_bucket_append($out, $bucket);
            stream_bucket_prepend($out, stream_bucket_new($this->stream, stream_get_meta_data($this->stream)['mode'] . '>'));
        }
        return $closing && $this->params === 'stubborn' ? PSFS_ERR_FATAL : PSFS_PASS_ON;
    }
}

stream_filter_register('framer', Framer::class);
show(array_values(array_intersect(stream_get_filters(), ['framer', 'dechunk', 'convert.*'])), stream_filter_register('convert.*', 'x'));
$stream = fopen('php://memory', 'w');
$framer = stream_filter_append($stream, 'framer', STREAM_FILTER_WRITE);
stream_filter_prepend($stream, 'string.toupper', STREAM_FILTER_WRITE);
fwrite($stream, 'one ');
show(stream_filter_remove($framer), outcome('stream_filter_remove', $framer));
fwrite($stream, 'two');
show(stream_get_contents($stream, offset: 0), stream_filter_remove(stream_filter_append($stream, 'framer', STREAM_FILTER_WRITE, 'stubborn')));

class Relay
{
    public $context;
    public static $inner;
    private bool $isRead = false;

    public function __call(string $method, array $arguments)
    {
        echo $method === 'stream_cast' ? '' : "$method ";
        return match ($method) {
            'stream_cast' => self::$inner,
            'stream_read' => $this->isRead ? '' : ['<?php return 5;', $this->isRead = true][0],
            'stream_eof' => $this->isRead,
            'url_stat', 'stream_stat' => ['mode' => 0o100644, 'size' => 15],
            'dir_readdir' => false,
            default => true,
        };
    }
}

show(stream_register_wrapper('relay', Relay::class), in_array('relay', stream_get_wrappers()));
show(is_file('relay://a'), filesize('relay://a'), file_exists('relay://a'), is_link('relay://a'), is_file('relay://b'));
show(include 'relay://a');
show(file_get_contents('relay://a'));
show(file_put_contents('relay://a', 'x'));
show(scandir('relay://a'), (bool) dir('relay://a'));
[Relay::$inner, $none] = [tmpfile(), null];
$ready = [fopen('relay://a', 'r')];
show(stream_select($ready, $none, $none, 0), $ready = null);
show(stream_wrapper_unregister('relay'), stream_wrapper_unregister('file'), fopen('a', 'w'), stream_wrapper_restore('file'), stream_wrapper_restore('relay'));
