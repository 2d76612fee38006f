# The figures that Deng et al. publish for PAGE, shown beside ours. None was measured here.
# Tables 3-8. Its ROUGE-L is the Perl scorer's, which is over sentences.
metrics: [rouge1, rouge2, rougeLsum, es_extrema, es_greedy, es_average, persona_coverage, udist1, udist2, uppl]
scores:
  Electronics:
    bm25: [13.2, 1.8, 11.7, 35.4, 66.6, 84.7, null, null, null, null]
    s2sar: [13.5, 2.3, 12.5, 35.8, 65.6, 78.9, null, null, null, null]
    rage: [13.2, 2.1, 12.0, 35.6, 65.5, 80.2, null, null, null, null]
    tfmr: [14.8, 2.5, 13.2, 36.1, 65.1, 85.2, 0.0544, 0.6205, 0.7194, 390.0]
    per_s2sar: [14.0, 2.5, 13.0, 35.6, 65.5, 82.6, 0.0372, 0.3832, 0.4967, null]
    per_cvae: [13.3, 2.0, 11.9, 35.1, 63.4, 85.0, 0.0248, 0.5846, 0.7058, null]
    pagen: [13.5, 2.1, 12.0, 35.5, 64.4, 84.6, 0.0359, 0.5456, 0.6674, null]
    per_tfmr: [15.1, 2.7, 13.5, 36.3, 66.9, 85.0, 0.0552, 0.6925, 0.8583, 377.5]
    kobe: [15.0, 2.5, 13.3, 36.8, 67.4, 84.9, 0.0608, 0.6449, 0.7645, 381.9]
    page: [16.9, 3.5, 15.1, 38.3, 67.7, 85.0, 0.1320, 0.7229, 0.8990, 337.1]
    page_no_phi: [16.2, 3.3, 14.5, 37.5, 67.1, 85.1, 0.0935, 0.7031, 0.8507, 321.2]
    page_no_ppm: [16.3, 3.5, 14.6, 38.6, 67.9, 85.3, 0.1299, 0.7003, 0.8551, 372.8]
    page_no_pis: [15.7, 2.8, 13.9, 37.1, 66.6, 85.2, 0.0690, 0.7326, 0.8876, 361.7]
    oracle: [null, null, null, null, null, null, 0.2121, 0.7300, 0.9481, null]
  Home_and_Kitchen:
    bm25: [12.4, 2.0, 12.1, 36.4, 66.6, 85.7, null, null, null, null]
    s2sar: [12.2, 2.0, 11.4, 37.1, 66.6, 85.1, null, null, null, null]
    rage: [13.0, 2.4, 12.0, 37.2, 66.8, 85.5, null, null, null, null]
    tfmr: [15.5, 2.7, 13.9, 37.2, 66.9, 85.8, 0.0567, 0.5952, 0.6827, 319.0]
    per_s2sar: [14.6, 2.7, 13.4, 37.1, 66.4, 84.1, 0.0395, 0.3756, 0.4862, null]
    per_cvae: [14.8, 2.7, 13.9, 33.9, 67.0, 84.6, 0.0268, 0.5380, 0.6696, null]
    pagen: [15.3, 2.9, 14.1, 35.9, 66.8, 85.2, 0.0326, 0.5008, 0.6327, null]
    per_tfmr: [16.1, 3.0, 14.4, 38.0, 67.1, 86.2, 0.0578, 0.6654, 0.8498, 312.3]
    kobe: [16.0, 2.8, 14.5, 37.0, 66.8, 85.7, 0.0640, 0.6081, 0.7096, 374.0]
    page: [17.8, 3.9, 16.0, 40.6, 68.8, 86.5, 0.1342, 0.7027, 0.8769, 296.1]
    page_no_phi: [17.5, 3.6, 15.6, 39.5, 68.3, 86.5, 0.1159, 0.6409, 0.8254, 300.3]
    page_no_ppm: [18.0, 3.8, 16.2, 40.1, 68.5, 86.3, 0.1327, 0.6634, 0.8508, 315.1]
    page_no_pis: [16.9, 3.3, 14.8, 38.2, 66.9, 86.0, 0.0651, 0.6978, 0.8675, 298.1]
    oracle: [null, null, null, null, null, null, 0.2013, 0.7170, 0.9465, null]
  Sports_and_Outdoors:
    bm25: [13.0, 1.9, 11.8, 35.8, 66.1, 85.6, null, null, null, null]
    s2sar: [13.4, 1.9, 12.5, 37.1, 66.6, 84.7, null, null, null, null]
    rage: [13.5, 1.9, 12.5, 35.6, 65.9, 85.2, null, null, null, null]
    tfmr: [13.9, 2.5, 12.7, 34.8, 65.5, 85.3, 0.0374, 0.6215, 0.7071, 331.5]
    per_s2sar: [13.7, 2.3, 12.7, 36.0, 65.6, 84.9, 0.0213, 0.3490, 0.4397, null]
    per_cvae: [11.9, 1.9, 10.4, 32.9, 65.6, 84.5, 0.0172, 0.6343, 0.6764, null]
    pagen: [13.9, 2.3, 12.6, 35.6, 66.5, 84.9, 0.0224, 0.5994, 0.6412, null]
    per_tfmr: [14.7, 3.3, 13.4, 36.7, 67.1, 85.1, 0.0391, 0.7090, 0.8675, 310.0]
    kobe: [13.9, 2.3, 13.0, 36.7, 66.2, 85.7, 0.0347, 0.6713, 0.7326, 334.6]
    page: [17.4, 4.3, 15.8, 39.3, 68.6, 86.4, 0.1448, 0.7367, 0.8839, 284.7]
    page_no_phi: [16.9, 3.1, 15.0, 39.2, 68.8, 87.0, 0.0967, 0.7209, 0.8697, 261.8]
    page_no_ppm: [17.0, 4.2, 15.5, 39.4, 68.5, 86.5, 0.1190, 0.7062, 0.8692, 304.2]
    page_no_pis: [14.4, 3.4, 13.8, 37.2, 67.1, 85.8, 0.0778, 0.7382, 0.8738, 306.2]
    oracle: [null, null, null, null, null, null, 0.2298, 0.7312, 0.9519, null]
# Table 2, for train, valid and test. The paper gives held-out users only roughly.
dataset:
  Electronics:
    examples: [39478, 1000, 2000]
    question_length: [28.3, 25.1, 18.4]
    answer_length: [53.5, 50.7, 48.5]
    users: [35546, null, null]
    history_posts: [33.8, 29.1, 33.3]
  Home_and_Kitchen:
    examples: [29867, 1000, 2000]
    question_length: [20.0, 21.1, 18.1]
    answer_length: [46.1, 48.9, 43.9]
    users: [27691, null, null]
    history_posts: [34.0, 38.8, 36.2]
  Sports_and_Outdoors:
    examples: [12458, 1000, 2000]
    question_length: [18.9, 20.3, 18.8]
    answer_length: [46.8, 48.8, 45.5]
    users: [11377, null, null]
    history_posts: [27.7, 29.3, 25.3]
# Table 10, over all three categories.
ratings:
  tfmr: {informativeness: 2.78, fluency: 3.93, relevancy: 3.42, diversity: 1.00, persona: 0.017, overall: 1.90}
  per_tfmr: {informativeness: 3.02, fluency: 3.97, relevancy: 3.53, diversity: 3.15, persona: 0.072, overall: 2.17}
  kobe: {informativeness: 2.85, fluency: 3.68, relevancy: 3.18, diversity: 1.75, persona: 0.050, overall: 1.98}
  page: {informativeness: 3.30, fluency: 4.02, relevancy: 3.57, diversity: 3.70, persona: 0.158, overall: 2.78}
kappa: 0.69
# Figure 1, in percent.
survey: {subjective: 56.8, personal: 80.9}
