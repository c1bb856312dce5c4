<?php

// Whether each string function gives a new string, an interned one or its argument.

$calls = [
    ['strrev'], ['bin2hex'], ['hex2bin'], ['base64_encode'], ['base64_decode'], ['urlencode'], ['urldecode'],
    ['rawurlencode'], ['rawurldecode'], ['basename'], ['dirname'], ['md5'], ['sha1'], ['json_encode'], ['ucwords'],
    ['str_rot13'], ['strtolower'], ['strtoupper'], ['trim'], ['ltrim'], ['rtrim', 'a'], ['ucfirst'], ['lcfirst'],
    ['addslashes'], ['str_pad', 2], ['substr', 0], ['substr', 1], ['substr', 0, 1], ['strstr', 'a'],
    ['strstr', 'a', true], ['stristr', 'a'], ['strrchr', 'a'], ['str_split'], ['str_split', 2], ['sprintf'],
    ['base_convert', 16, 2], ['strpos', 'a'],
];
foreach (['', 'a', 'A', ' ', 'aa', 'Ab c', ' a', '61', "a/'b"] as $literal) {
    foreach ($calls as $call) {
        $text = implode('', [$literal, '']);
        $result = @$call[0]($text, ...array_slice($call, 1));
    }
}
foreach ([0, 7, 255, 1234] as $number) {
    $results = [dechex($number), decbin($number), decoct($number), number_format($number), chr($number % 256)];
    $results = [number_format($number / 7, 2), abs(-$number), floor($number / 2), phpversion()];
}

try {
    json_encode("\xff", JSON_THROW_ON_ERROR);
} catch (JsonException $error) {
    echo $error->getCode();
}
