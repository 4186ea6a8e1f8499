<?php
return function (string $input) {
    $value = json_decode($input, true);
    $isValid = json_last_error() === JSON_ERROR_NONE;
    if (json_validate($input) !== $isValid) return 'json_validate and json_decode disagree';
    $text = json_encode($value, JSON_PRESERVE_ZERO_FRACTION | JSON_PRETTY_PRINT);
    if ($text !== false && json_decode($text, true) !== $value) return 'the value changed in a round trip';

    json_decode($input, false, 8, JSON_BIGINT_AS_STRING | JSON_INVALID_UTF8_SUBSTITUTE);
    json_decode($input, false, 512, JSON_INVALID_UTF8_IGNORE);
    json_encode($input, ord($input)*9 & ~JSON_THROW_ON_ERROR);
};
