<?php
// Writes a first corpus for each target, under corpus/.

function record(int $kind, string $content, int $id = 1): string {
    return pack('CCnnCx', 1, $kind, $id, strlen($content), 2) . "$content\0\0";
}

$scripts = array_map(file_get_contents(...), glob(__DIR__ . '/../tests/php/{syntax,classes,closures,generators,objects,operators,access}/*.php', GLOB_BRACE));
$scripts = array_filter($scripts, fn($text) => strlen($text) < 4096);
$shared = [1.5, 'k' => null];
$storage = new SplObjectStorage;
$storage[new stdClass] = 1;
$day = new DateTimeImmutable('2024-02-29 12:00 Europe/Paris');
$post = "POST /a?b[c][]=1&d.e=%41 HTTP/1.1\r\nHost: a\r\nCookie: a=1; b[c]=2\r\nAuthorization: Basic YTpi\r\n";
$part = "--b\r\nContent-Disposition: form-data; name=";

$seeds = [
    'source' => $scripts,
    'image' => array_map(fn($text) => "$text\0\1\1\1\2\3\4", array_filter($scripts, fn($text) => strlen($text) < 1500)),
    'unserialize' => [
        ...array_map(serialize(...), [
            [true, -1, INF, 'text', &$shared, &$shared, $storage, $storage], new ArrayObject([1]), new ArrayIterator([2]),
            new SplFixedArray(2), new SplQueue, new SplMinHeap, new SplPriorityQueue, new Exception('a', 1, new Error),
            $day, $day->getTimezone(), new DateInterval('P1D'), new DatePeriod($day, new DateInterval('P1D'), 2),
        ]),
        'O:5:"Plain":3:{s:1:"a";R:1;s:1:"b";i:2;s:1:"c";r:1;}', 'a:2:{i:0;O:6:"Waking":1:{s:1:"a";a:0:{}}i:1;R:3;}',
        'O:5:"Magic":1:{i:0;E:11:"Suit:Hearts";}', 'a:2:{i:0;C:6:"Custom":6:{a:0:{}}i:1;r:3;}', 'S:2:"\41b";',
        'C:11:"ArrayObject":21:{x:i:0;a:0:{};m:a:0:{}}', 'C:19:"SplDoublyLinkedList":9:{i:0;:i:1;}',
        'C:16:"SplObjectStorage":39:{x:i:1;O:8:"stdClass":0:{},i:1;;m:a:0:{}}',
    ],
    'json' => ['{"a":[1,-0.5e+3,true,false,null],"":{"1":"\u00e9\ud83d\ude00\n é"}}', '12345678901234567890'],
    'dates' => [
        '2024-02-29T12:30:45.123456+02:00', 'last day of february 2025 noon', 'Mon, 15 Aug 2005 15:52:01 EST', '@-1.5',
        '+3 weekdays -2 months 5 sec ago', 'third friday of next month', '2024W101', '5/12/99 4pm America/New_York',
        'back of 7pm', '2024.060', '10/Oct/2000:13:55:36 -0700', 'P1Y2M3W4DT5H6M7S', 'P0001-02-03T04:05:06', 'GMT+5:30',
        'R4/2012-07-01T00:00:00Z/P7D', "!d/m/y H\\h i?s.v T+\n01/02/03 04h 05:06.789 CET x", "U u|\n1 2",
        "D, jS M X z g A O#*\nMon, 1st Jan +2024 5 3 PM +0100;a", "%R %y %a %F\n1 January 1",
    ],
    'ini' => [
        "; note\n[one]\na = On\nb[] = \"x\\\" \${HOME} \${NONE:-y}\" z\nb['k'] = 'raw'\r\nc = E_ALL & ~(1 | 2) ^ !3\n[\"two\"]\nd = -1.5 ; e\nf=null",
        '0x1fG',
    ],
    'fastcgi' => [
        record(1, "\0\1\1\0\0\0\0\0") . record(4, "\x0e\x80\0\0\1CONTENT_LENGTH3") . record(4, '') . record(5, 'abc') . record(5, ''),
        record(9, "\x0f\0FCGI_MPXS_CONNS", 0),
    ],
    'multipart' => [
        "{$post}Content-Type: multipart/form-data; boundary=\"b\"\r\n\r\n$part\"MAX_FILE_SIZE\"\r\n\r\n9\r\n$part'a[b][]'\r\n\r\n1\r\n"
            . "$part\"f[]\";\r\n filename=\"c:\\\\d/\\\"e\"\r\nContent-Type: text/plain\r\n\r\ntext\r\n--b--\r\n",
        "{$post}Content-Type: application/x-www-form-urlencoded\r\nTransfer-Encoding: chunked\r\n\r\n3;x\r\na=1\r\n0\r\nA: b\r\n\r\n",
    ],
];
foreach ($seeds as $target => $inputs) {
    is_dir($folder = __DIR__ . "/corpus/$target") || mkdir($folder, recursive: true);
    foreach ($inputs as $input) file_put_contents("$folder/" . sha1($input), $input);
}
