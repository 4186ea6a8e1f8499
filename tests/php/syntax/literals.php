<?php
var_dump(0x1F, 0b101, 0o17, 017, 1_000, .5, 1., 1e3, 9223372036854775807, 9223372036854775808, 0xFFFFFFFFFFFFFFFF);
echo bin2hex("\x41\101\u{e9}\u{d800}\e\q\x"), ' ', 'a\'b\\c\n', "\n";

$name = 'world';
$list = ['key' => 'k', 3 => 'three', -1 => 'minus', '03' => 'padded'];
$object = (object) ['field' => 'f'];
echo "$name $list[key] $list[3] $list[-1] $list[03] $object->field {$list['key']} $object?->field->x \$name {\$x}\n";

echo <<<TEXT
      indented $name
    {$list[<<<INNER
      key
      INNER]}

    TEXTUAL
    TEXT, "|\n";
echo <<<'RAW'
  $name\n
  RAW . "|\n";

echo __LINE__, ' ', basename(__FILE__), ' ', __COMPILER_HALT_OFFSET__, "\n";
?>
text <?= $name, '!' ?>

<?php __halt_compiler(); this is { not code
