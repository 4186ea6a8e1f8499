<?php
require __DIR__ . '/../strings/report.inc';

$box = fn(string $type, string $contents) => pack('N', 8 + strlen($contents)) . $type . $contents;
$segment = fn(int $marker, string $contents) => pack('CCn', 0xFF, $marker, 2 + strlen($contents)) . $contents;
$codestream = "\xFF\x4F\xFF\x51" . pack('nnNN', 41, 0, 40, 30) . str_repeat("\0", 24) . pack('nC6', 2, 7, 1, 1, 11, 1, 1);
$jpeg = "\xFF\xD8" . $segment(0xE0, "JFIF\0") . $segment(0xFE, 'note') . $segment(0xC0, pack('CnnC', 8, 30, 40, 3)) . $segment(0xDA, 'scan') . "\xFF\xD9";
$properties = $box('ispe', pack('N3', 0, 40, 30)) . $box('pixi', pack('NC4', 0, 3, 10, 10, 10));
$items = $box('hdlr', pack('x8a17', 'pict')) . $box('pitm', pack('Nn', 0, 1)) . $box('iinf', pack('Nn', 0, 1) . $box('infe', pack('Nnna5', 2 << 24, 1, 0, 'av01'))) . $box('iprp', $box('ipco', $properties) . $box('ipma', pack('NNnC3', 0, 1, 1, 2, 1, 2)));
$images = [
    'gif' => 'GIF89a' . pack('vvC3', 40, 30, 0x82, 0, 0),
    'jpeg' => $jpeg,
    'png' => "\x89PNG\r\n\x1A\n" . pack('Na4NNC5', 13, 'IHDR', 40, 30, 16, 2, 0, 0, 0),
    'swf' => "FWS\6\0\0\0\0\x78\x00\x05\x5F\x00\x00\x0F\xA0" . str_repeat("\0", 30),
    'psd' => '8BPS' . pack('nx6nNN', 1, 3, 30, 40),
    'bmp' => 'BM' . pack('x12VVVvv', 40, 40, -30, 1, 24),
    'tiff' => "II*\0" . pack('Vv' . 'vvVV' . 'vvVV' . 'V', 8, 2, 256, 3, 1, 40, 257, 4, 1, 30, 0),
    'big tiff' => "MM\0*" . pack('Nn' . 'nnNnn' . 'nnNN' . 'N', 8, 2, 256, 3, 1, 40, 0, 257, 4, 1, 30, 0),
    'jpc' => $codestream,
    'jp2' => $box('jP  ', "\r\n\x87\n") . $box('ftyp', 'jp2 ') . $box('jp2c', $codestream),
    'iff' => 'FORM' . pack('Na4a4Na4a4Nn4C', 0, 'ILBM', 'ANNO', 3, 'odd', 'BMHD', 20, 40, 30, 0, 0, 5) . str_repeat("\0", 11),
    'wbmp' => "\0\0\x81\x00\x1E" . str_repeat("\0", 9),
    'xbm' => "#define a_width 40\n#define a_height 30\n",
    'ico' => pack('v3' . 'C4vvx8' . 'C4vvx8', 0, 1, 2, 0, 0, 0, 0, 1, 32, 16, 16, 0, 0, 1, 8),
    'webp' => 'RIFF....WEBPVP8 ' . pack('x10vv', 40, 30),
    'lossless webp' => 'RIFF....WEBPVP8L' . pack('x5Vx5', 39 | 29 << 14),
    'extended webp' => 'RIFF....WEBPVP8X' . pack('x8vxvx', 39, 29),
    'avif' => $box('ftyp', "avif\0\0\0\0avifmif1miaf") . $box('meta', "\0\0\0\0$items") . $box('mdat', str_repeat("\0", 16)),
    'svg' => '<?xml version="1.0"?><!-- a --><svg height="3cm" width=\'4\'/>',
    'text' => 'this is no image at all',
    'short' => 'GI',
    'converted png' => "\x89PNG\n\x1A\n....",
];
foreach ($images as $name => $bytes) {
    echo $name, ' ', outcome('getimagesizefromstring', $bytes), "\n";
    for ($length = 0; $length < strlen($bytes); $length++) {
        ob_start();
        getimagesizefromstring(substr($bytes, 0, $length));
        ob_end_clean();
    }
}
each_call('image_type_to_mime_type image_type_to_extension', IMAGETYPE_JPEG, IMAGETYPE_WBMP, IMAGETYPE_JB2, IMAGETYPE_UNKNOWN, -1);
each_call('image_type_to_extension', [IMAGETYPE_PNG, false]);

$file = tempnam(sys_get_temp_dir(), 'image');
file_put_contents($file, $jpeg);
$records = "\x1C\2\x19\0\3one\x1C\2\x19\0\3two\x1C\2\5\x80\4\0\0\0\2hi";
file_put_contents($file, iptcembed($records, $file));
echo shown([getimagesize($file, $segments), $segments, iptcparse($segments['APP13']), iptcparse('none')]), "\n";
echo shown([iptcembed('', $file), iptcembed('', __FILE__)]), "\n";

file_put_contents($file, '<title>it\'s</title><META Name="a.b" content=\'1\'><meta content=x name=k><meta name="none"></head><meta name=late>');
echo shown(get_meta_tags($file)), "\n";
unlink($file);
