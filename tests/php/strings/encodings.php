<?php
require __DIR__ . '/report.inc';

$bytes = fn() => [text(40, 'a', ' ', '=', "\r\n", "\xc3\xa9", "\xe2\x82\xac", "\xff", '~', '+')];
sample('base64_encode bin2hex quoted_printable_encode convert_uuencode urlencode rawurlencode', $bytes);
sample('base64_decode', fn() => [text(7, 'YW', 'J', 'j', '=', ' ', '*'), pick(true, false)]);
sample('hex2bin urldecode rawurldecode quoted_printable_decode', fn() => [text(6, '4', '1', 'f', '%', '=', '+', ' ', "\n")]);

$markup = fn() => text(6, 'a', '<', '"', "'", '&', '&amp;', '&eacute;', '&apos;', '&#39;', '&#x1;', '&#233', '&nGt;', 'é', "\xe9", "\1", 'fj');
$flags = fn() => pick(ENT_NOQUOTES, ENT_COMPAT, ENT_QUOTES) | pick(0, ENT_IGNORE, ENT_SUBSTITUTE, ENT_SUBSTITUTE | ENT_DISALLOWED)
    | pick(ENT_HTML401, ENT_XML1, ENT_XHTML, ENT_HTML5);
sample('htmlspecialchars htmlentities', fn() => [$markup(), $flags(), pick('UTF-8', 'ISO-8859-1'), pick(true, false)]);
sample('html_entity_decode htmlspecialchars_decode', fn() => [$markup(), $flags()]);
sample('strip_tags', fn() => [text(8, 'a', '<b>', '</b>', '<i x="', '"', '<', '>', ' ', '<?php ', '?>', '<!--', '-->', '<br/>'), pick(null, '<b><br>')]);

sample('parse_url', fn() => [text(7, 'http:', '//', '/', 'a', 'b.c', ':', '80', '@', '?', '#', 'file:', '[::1]')]);
function parsed_query(string $query): array
{
    parse_str($query, $variables);
    return $variables;
}
sample('parsed_query', fn() => [text(9, 'a', 'b.c', '[', ']', '[]', '[0]', '=', '=1', '&', '+')]);
each_call('http_build_query', [[1, 'a b' => ['x' => [true, null, 1.5]], 'o' => (object) ['p' => '~']], 'n', ';', PHP_QUERY_RFC3986]);
