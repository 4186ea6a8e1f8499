<?php
class Note {
    public $context;
    private $unread = '<?php return 42;';
    function stream_open($path, $mode) { echo "open $path $mode\n"; return true; }
    function stream_read($count) { [$piece, $this->unread] = [substr($this->unread, 0, 5), substr($this->unread, 5)]; return $piece; }
    function stream_eof() { return $this->unread === ''; }
    function stream_write($bytes) { echo "write $bytes\n"; return strlen($bytes); }
    function stream_stat() { return []; }
    function stream_set_option() { return false; }
    function stream_close() { echo "close\n"; }
}
class Reverse extends php_user_filter {
    function filter($in, $out, &$consumed, $closing): int {
        while ($bucket = stream_bucket_make_writeable($in)) {
            $bucket->data = strrev($bucket->data);
            stream_bucket_append($out, $bucket);
        }
        return PSFS_PASS_ON;
    }
}
stream_wrapper_register('note', Note::class);
stream_filter_register('reverse', Reverse::class);
var_dump(include 'note://script');
$stream = fopen('note://released', 'w');
stream_filter_append($stream, 'reverse');
fwrite($stream, 'abc');
$stream = null;
$kept = fopen('note://kept', 'r');
echo "end\n";
