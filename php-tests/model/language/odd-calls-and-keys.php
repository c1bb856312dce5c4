<?php

const CUT_SHORT = null?->first->second['third'];

$keys = [(string) PHP_INT_MIN => 1, PHP_INT_MIN => 2];
var_dump($keys, CUT_SHORT, fn () => $absent);

$typed = function (int $number) {
};
foreach ([fn () => $typed->__invoke([]), fn () => array_merge([1], extra: [2])] as $call) {
    try {
        $call();
    } catch (TypeError $error) {
        echo $error->getMessage(), "\n";
    }
}
