<?php

namespace Shop\Till;

const CURRENCY = 'EUR';

$started = true;
$anonymous = new class {
    public const LABEL = 'none';
};
echo $anonymous::LABEL, CURRENCY;
