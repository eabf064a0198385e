BEGIN TRANSACTION;
CREATE TABLE audit (
    id TEXT NOT NULL,
    at REAL NOT NULL,
    session TEXT NOT NULL,
    request TEXT NOT NULL,
    subject TEXT NOT NULL,
    outcome TEXT NOT NULL,
    actor TEXT NOT NULL,
    reference TEXT NOT NULL,
    PRIMARY KEY (at, id)
) WITHOUT ROWID;
CREATE TABLE conversations (
    id TEXT PRIMARY KEY,
    session INTEGER NOT NULL,
    bot TEXT NOT NULL,
    channel TEXT NOT NULL,
    status TEXT NOT NULL,
    started REAL NOT NULL,
    updated REAL NOT NULL,
    window_start INTEGER NOT NULL,
    requests INTEGER NOT NULL,
    due REAL,
    record TEXT NOT NULL
);
INSERT INTO "conversations" VALUES('23a7a649ea1e26429796',1,'task','test','waiting',1798000000.0,1798000000.0,0,0,1798086400.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"fingerprint":"ba59bae49e781163","message":"go","frame":{"children":{"asker@1":{"instruction":"","spent":[0,1],"listening":true}}},"floor":"task@1/asker@1","question":"Which colour?"},"runs":1,"events":2,"window":[0]},"letters":1,"minute":[1798000000.0,1]}');
INSERT INTO "conversations" VALUES('5a9d3f52630e56e7b148',1,'approval','test','waiting',1798000000.0,1798000000.0,0,1,1798000900.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"fingerprint":"32de2d30154f396a","message":"go","frame":{"children":{"payer@1":{"instruction":"","spent":[0,1],"calls":[{"id":"call_4e46d3c21415a4b8","name":"pay","args":{},"request":"fda664c1e2ba","state":{},"checked":true}],"text":""}}}},"runs":1,"events":4,"window":[0]},"requests":{"fda664c1e2ba":{"kind":"approval","title":"Allow pay?","id":"fda664c1e2ba","path":"approval@1/payer@1/call_4e46d3c21415a4b8","tool":"pay","quorum":2,"place":{"channel":"test","chat":"staff"},"refs":["2"],"opened":1798000000.0,"remind":1798000900.0,"expires":1798001800.0}},"letters":2,"minute":[1798000000.0,1]}');
INSERT INTO "conversations" VALUES('d943adc300add948b274',1,'user_approval','test','waiting',1798000000.0,1798000000.0,0,0,1798001800.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"fingerprint":"6ed2df4d8b24e56d","message":"go","frame":{"children":{"payer@1":{"instruction":"","spent":[0,1],"calls":[{"id":"call_7ac751abe7a61de0","name":"pay","args":{},"request":"7950991933ab","state":{},"checked":true}],"text":""}}}},"runs":1,"events":3,"window":[0]},"requests":{"7950991933ab":{"kind":"approval","title":"Allow pay?","id":"7950991933ab","by":"user","path":"user_approval@1/payer@1/call_7ac751abe7a61de0","tool":"pay","place":{"channel":"test","chat":"user"},"refs":["1"],"opened":1798000000.0,"expires":1798001800.0}},"letters":1,"minute":[1798000000.0,1]}');
INSERT INTO "conversations" VALUES('fc9f806564ffec4ec098',1,'question','test','waiting',1798000000.0,1798000000.0,0,0,1798086400.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"fingerprint":"b0908c70f6963588","message":"go","frame":{"children":{"count@1":{"asking":{"prompt":"How many?","choices":[],"share_contact":false,"request":""}}}},"floor":"question@1/count@1","question":"How many?"},"runs":1,"events":2,"window":[0]},"letters":1,"minute":[1798000000.0,1]}');
INSERT INTO "conversations" VALUES('eb03da442aaf4d6442da',1,'tool','test','waiting',1798000000.0,1798000000.0,0,1,1798000900.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"fingerprint":"f5d2b788922ac229","message":"go","frame":{"children":{"desk@1":{"arrivals":[{"node":"sign","number":1,"input":"go","forks":[],"branch":""}],"visits":{"sign":1},"spent":[0,1],"children":{"sign@1":{"call":{"id":"call_91ea58729f3a6aa9","name":"sign","args":{},"request":"29dc59bae42b","state":{},"checked":true}}}}}}},"runs":1,"events":3,"window":[0]},"requests":{"29dc59bae42b":{"kind":"approval","title":"Allow sign?","id":"29dc59bae42b","path":"tool@1/desk@1/sign@1/call_91ea58729f3a6aa9","tool":"sign","place":{"channel":"test","chat":"staff"},"refs":["2"],"opened":1798000000.0,"remind":1798000900.0,"expires":1798001800.0}},"letters":2,"minute":[1798000000.0,1]}');
INSERT INTO "conversations" VALUES('d253be4a13bc1de2aad4',1,'retry','test','waiting',1798000000.0,1798000000.0,0,0,1.79800000929987072945e+09,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"fingerprint":"bfa22b3c389c1916","message":"go","frame":{"children":{"shaky@1":{"failures":1,"retry_at":1798000009.2998707}}},"wake_at":1798000009.2998707},"runs":1,"events":3,"window":[0]},"letters":1,"minute":[1798000000.0,1]}');
INSERT INTO "conversations" VALUES('3ad12e83d86c8adfad5c',1,'outage','test','waiting',1798000000.0,1798000000.0,0,0,1.79800000082419085501e+09,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"fingerprint":"9e67addb3ea0b2c1","message":"go","frame":{"children":{"unlucky@1":{"instruction":"","spent":[0,1],"outage":{"since":1798000000.0,"failures":1,"next":1798000000.8241909}}}},"wake_at":1798000000.8241909},"runs":1,"events":3,"window":[0]},"letters":1,"minute":[1798000000.0,1]}');
INSERT INTO "conversations" VALUES('2aa091f0523492ec27c3',1,'graph','test','waiting',1798000000.0,1798000000.0,0,1,1798000900.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"fingerprint":"e39d1577b0f025da","message":"go","frame":{"children":{"fan@1":{"arrivals":[{"node":"left","number":1,"input":"go","forks":["1.0"],"branch":"graph.fan.left"},{"node":"right","number":1,"input":"go","forks":["1.1"],"branch":"graph.fan.right"}],"visits":{"left":1,"right":1},"spent":[0,2],"children":{"left@1":{"instruction":"","spent":[0,1],"listening":true},"right@1":{"instruction":"","spent":[0,1],"calls":[{"id":"call_0fc60dcbac87bdc5","name":"pay","args":{},"request":"4528322b951d","state":{},"checked":true}],"text":""}}}}},"floor":"graph@1/fan@1/left@1","question":"Which colour?"},"runs":1,"forks":1,"events":7,"window":[0]},"requests":{"4528322b951d":{"kind":"approval","title":"Allow pay?","id":"4528322b951d","path":"graph@1/fan@1/right@1/call_0fc60dcbac87bdc5","tool":"pay","place":{"channel":"test","chat":"staff"},"refs":["2"],"opened":1798000000.0,"remind":1798000900.0,"expires":1798001800.0}},"letters":3,"minute":[1798000000.0,1]}');
INSERT INTO "conversations" VALUES('665dabbca7ba23ab6f75',1,'parallel','test','waiting',1798000000.0,1798000000.0,0,1,1798000900.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"fingerprint":"2ba0481b1b8f9211","message":"go","frame":{"children":{"sides@1":{"shared":{},"fork":1,"outputs":{},"children":{"one@1":{"instruction":"","spent":[0,1],"listening":true},"two@1":{"instruction":"","spent":[0,1],"question":{"kind":"model","message":"Which colour?","data":{"seconds":0.0,"signed":true}}},"three@1":{"instruction":"","spent":[0,1],"calls":[{"id":"call_a554313ebfe43599","name":"pay","args":{},"request":"fd5045244d71","state":{},"checked":true}],"text":""}}}}},"floor":"parallel@1/sides@1/one@1","question":"Which colour?"},"runs":1,"forks":1,"events":5,"window":[0]},"requests":{"fd5045244d71":{"kind":"approval","title":"Allow pay?","id":"fd5045244d71","path":"parallel@1/sides@1/three@1/call_a554313ebfe43599","tool":"pay","place":{"channel":"test","chat":"staff"},"refs":["2"],"opened":1798000000.0,"remind":1798000900.0,"expires":1798001800.0}},"letters":3,"minute":[1798000000.0,1]}');
INSERT INTO "conversations" VALUES('1a519e94d10fd70f2522',1,'loop','test','waiting',1798000000.0,1798000000.0,0,0,1798086400.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"fingerprint":"9ea05d91663c49fd","message":"go","frame":{"children":{"laps@1":{"children":{"asker@1":{"instruction":"","spent":[0,1],"listening":true}}}}},"floor":"loop@1/laps@1/asker@1","question":"Which colour?"},"runs":1,"events":2,"window":[0]},"letters":1,"minute":[1798000000.0,1]}');
INSERT INTO "conversations" VALUES('c4c1181528079c479586',1,'map','test','waiting',1798000000.0,1798000000.0,0,0,1798086400.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"fingerprint":"7294706a76f0c131","message":"go","frame":{"children":{"listed@1":{"children":{"each@1":{"fork":1,"outputs":{},"children":{"confirm@1":{"asking":{"prompt":"Keep a?","choices":["Yes","No"],"share_contact":false,"request":"3830346167c6"}},"confirm@2":{"asking":{"prompt":"Keep b?","choices":["Yes","No"],"share_contact":false}}}}},"step":1,"output":["a","b"]}}},"floor":"map@1/listed@1/each@1/confirm@1","question":"Keep a?"},"runs":1,"forks":1,"events":3,"window":[0]},"requests":{"3830346167c6":{"kind":"choice","title":"Keep a?","id":"3830346167c6","by":"user","path":"map@1/listed@1/each@1/confirm@1","choices":["Yes","No"],"place":{"channel":"test","chat":"user"},"refs":["1"],"opened":1798000000.0}},"letters":1,"minute":[1798000000.0,1]}');
INSERT INTO "conversations" VALUES('c5bf854b959994042c9d',1,'conditional','test','waiting',1798000000.0,1798000000.0,0,0,1798086400.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"fingerprint":"0651f173ebd36df1","message":"go","frame":{"children":{"rule@1":{"route":true,"children":{"asker@1":{"instruction":"","spent":[0,1],"listening":true}}}}},"floor":"conditional@1/rule@1/asker@1","question":"Which colour?"},"runs":1,"events":3,"window":[0]},"letters":1,"minute":[1798000000.0,1]}');
INSERT INTO "conversations" VALUES('49444349e5a5c0d798fa',1,'router','test','waiting',1798000000.0,1798000000.0,0,1,1798000900.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"fingerprint":"751d87ef347441e5","message":"go","frame":{"children":{"router@1":{"spent":[0,1],"route":"x","children":{"x@1":{"instruction":"","spent":[0,1],"calls":[{"id":"call_106a2c4d19b03e78","name":"pay","args":{},"request":"567e27a6dcba","state":{},"checked":true}],"text":""}}}}}},"runs":1,"events":5,"window":[0]},"requests":{"567e27a6dcba":{"kind":"approval","title":"Allow pay?","id":"567e27a6dcba","path":"router@1/router@1/x@1/call_106a2c4d19b03e78","tool":"pay","place":{"channel":"test","chat":"staff"},"refs":["2"],"opened":1798000000.0,"remind":1798000900.0,"expires":1798001800.0}},"letters":2,"minute":[1798000000.0,1]}');
CREATE TABLE ended_sessions (
    conversation TEXT NOT NULL,
    session INTEGER NOT NULL,
    bot TEXT NOT NULL,
    channel TEXT NOT NULL,
    status TEXT NOT NULL,
    started REAL NOT NULL,
    updated REAL NOT NULL,
    PRIMARY KEY (conversation, session)
) WITHOUT ROWID;
CREATE TABLE events (
    conversation TEXT NOT NULL,
    session INTEGER NOT NULL,
    position INTEGER NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (conversation, session, position)
);
INSERT INTO "events" VALUES('23a7a649ea1e26429796',1,0,'{"kind":"user","data":{"text":"go"},"run":1,"author":"user","time":1798000000.0}');
INSERT INTO "events" VALUES('23a7a649ea1e26429796',1,1,'{"message":"Which colour?","kind":"model","data":{"seconds":0.0},"run":1,"author":"asker","path":"task@1/asker@1","time":1798000000.0}');
INSERT INTO "events" VALUES('5a9d3f52630e56e7b148',1,0,'{"kind":"user","data":{"text":"go"},"run":1,"author":"user","time":1798000000.0}');
INSERT INTO "events" VALUES('5a9d3f52630e56e7b148',1,1,'{"kind":"model","data":{"seconds":0.0,"calls":[{"id":"call_4e46d3c21415a4b8","name":"pay","args":{}}]},"run":1,"author":"payer","path":"approval@1/payer@1","time":1798000000.0}');
INSERT INTO "events" VALUES('5a9d3f52630e56e7b148',1,2,'{"message":"Our staff are checking this. I''ll write as soon as they decide.","kind":"notice","run":1,"time":1798000000.0}');
INSERT INTO "events" VALUES('5a9d3f52630e56e7b148',1,3,'{"kind":"request","data":{"id":"fda664c1e2ba","kind":"approval","by":"staff","title":"Allow pay?","tool":"pay","args":{}},"run":1,"author":"payer","path":"approval@1/payer@1","time":1798000000.0}');
INSERT INTO "events" VALUES('d943adc300add948b274',1,0,'{"kind":"user","data":{"text":"go"},"run":1,"author":"user","time":1798000000.0}');
INSERT INTO "events" VALUES('d943adc300add948b274',1,1,'{"kind":"model","data":{"seconds":0.0,"calls":[{"id":"call_7ac751abe7a61de0","name":"pay","args":{}}]},"run":1,"author":"payer","path":"user_approval@1/payer@1","time":1798000000.0}');
INSERT INTO "events" VALUES('d943adc300add948b274',1,2,'{"kind":"request","data":{"id":"7950991933ab","kind":"approval","by":"user","title":"Allow pay?","tool":"pay","args":{}},"run":1,"author":"payer","path":"user_approval@1/payer@1","time":1798000000.0}');
INSERT INTO "events" VALUES('fc9f806564ffec4ec098',1,0,'{"kind":"user","data":{"text":"go"},"run":1,"author":"user","time":1798000000.0}');
INSERT INTO "events" VALUES('fc9f806564ffec4ec098',1,1,'{"message":"How many?","data":{"share_contact":false},"run":1,"author":"count","path":"question@1/count@1","time":1798000000.0}');
INSERT INTO "events" VALUES('eb03da442aaf4d6442da',1,0,'{"kind":"user","data":{"text":"go"},"run":1,"author":"user","time":1798000000.0}');
INSERT INTO "events" VALUES('eb03da442aaf4d6442da',1,1,'{"message":"Our staff are checking this. I''ll write as soon as they decide.","kind":"notice","run":1,"time":1798000000.0}');
INSERT INTO "events" VALUES('eb03da442aaf4d6442da',1,2,'{"kind":"request","data":{"id":"29dc59bae42b","kind":"approval","by":"staff","title":"Allow sign?","tool":"sign","args":{}},"run":1,"author":"sign","path":"tool@1/desk@1/sign@1","forks":[],"time":1798000000.0}');
INSERT INTO "events" VALUES('d253be4a13bc1de2aad4',1,0,'{"kind":"user","data":{"text":"go"},"run":1,"author":"user","time":1798000000.0}');
INSERT INTO "events" VALUES('d253be4a13bc1de2aad4',1,1,'{"data":{"retrying":"ConnectionError","text":""},"run":1,"author":"shaky","path":"retry@1/shaky@1","time":1798000000.0}');
INSERT INTO "events" VALUES('d253be4a13bc1de2aad4',1,2,'{"message":"I''m having technical trouble. I have your message and will answer as soon as I can.","kind":"notice","run":1,"time":1798000000.0}');
INSERT INTO "events" VALUES('3ad12e83d86c8adfad5c',1,0,'{"kind":"user","data":{"text":"go"},"run":1,"author":"user","time":1798000000.0}');
INSERT INTO "events" VALUES('3ad12e83d86c8adfad5c',1,1,'{"data":{"retrying":"ModelUnavailable","text":"A scripted outage."},"run":1,"author":"unlucky","path":"outage@1/unlucky@1","time":1798000000.0}');
INSERT INTO "events" VALUES('3ad12e83d86c8adfad5c',1,2,'{"message":"I''m having technical trouble. I have your message and will answer as soon as I can.","kind":"notice","run":1,"time":1798000000.0}');
INSERT INTO "events" VALUES('2aa091f0523492ec27c3',1,0,'{"kind":"user","data":{"text":"go"},"run":1,"author":"user","time":1798000000.0}');
INSERT INTO "events" VALUES('2aa091f0523492ec27c3',1,1,'{"kind":"input","data":{"text":"go","role":"user"},"run":1,"author":"left","path":"graph@1/fan@1/left@1","branch":"graph.fan.left","forks":["1.0"],"time":1798000000.0}');
INSERT INTO "events" VALUES('2aa091f0523492ec27c3',1,2,'{"message":"Which colour?","kind":"model","data":{"seconds":0.0,"signed":true},"run":1,"author":"left","path":"graph@1/fan@1/left@1","branch":"graph.fan.left","forks":["1.0"],"time":1798000000.0}');
INSERT INTO "events" VALUES('2aa091f0523492ec27c3',1,3,'{"kind":"input","data":{"text":"go","role":"user"},"run":1,"author":"right","path":"graph@1/fan@1/right@1","branch":"graph.fan.right","forks":["1.1"],"time":1798000000.0}');
INSERT INTO "events" VALUES('2aa091f0523492ec27c3',1,4,'{"kind":"model","data":{"seconds":0.0,"calls":[{"id":"call_0fc60dcbac87bdc5","name":"pay","args":{}}]},"run":1,"author":"right","path":"graph@1/fan@1/right@1","branch":"graph.fan.right","forks":["1.1"],"time":1798000000.0}');
INSERT INTO "events" VALUES('2aa091f0523492ec27c3',1,5,'{"message":"Our staff are checking this. I''ll write as soon as they decide.","kind":"notice","run":1,"time":1798000000.0}');
INSERT INTO "events" VALUES('2aa091f0523492ec27c3',1,6,'{"kind":"request","data":{"id":"4528322b951d","kind":"approval","by":"staff","title":"Allow pay?","tool":"pay","args":{}},"run":1,"author":"right","path":"graph@1/fan@1/right@1","branch":"graph.fan.right","forks":["1.1"],"time":1798000000.0}');
INSERT INTO "events" VALUES('665dabbca7ba23ab6f75',1,0,'{"kind":"user","data":{"text":"go"},"run":1,"author":"user","time":1798000000.0}');
INSERT INTO "events" VALUES('665dabbca7ba23ab6f75',1,1,'{"message":"Which colour?","kind":"model","data":{"seconds":0.0,"signed":true},"run":1,"author":"one","path":"parallel@1/sides@1/one@1","branch":"parallel.sides.one","forks":["1.0"],"time":1798000000.0}');
INSERT INTO "events" VALUES('665dabbca7ba23ab6f75',1,2,'{"kind":"model","data":{"seconds":0.0,"calls":[{"id":"call_a554313ebfe43599","name":"pay","args":{}}]},"run":1,"author":"three","path":"parallel@1/sides@1/three@1","branch":"parallel.sides.three","forks":["1.2"],"time":1798000000.0}');
INSERT INTO "events" VALUES('665dabbca7ba23ab6f75',1,3,'{"message":"Our staff are checking this. I''ll write as soon as they decide.","kind":"notice","run":1,"time":1798000000.0}');
INSERT INTO "events" VALUES('665dabbca7ba23ab6f75',1,4,'{"kind":"request","data":{"id":"fd5045244d71","kind":"approval","by":"staff","title":"Allow pay?","tool":"pay","args":{}},"run":1,"author":"three","path":"parallel@1/sides@1/three@1","branch":"parallel.sides.three","forks":["1.2"],"time":1798000000.0}');
INSERT INTO "events" VALUES('1a519e94d10fd70f2522',1,0,'{"kind":"user","data":{"text":"go"},"run":1,"author":"user","time":1798000000.0}');
INSERT INTO "events" VALUES('1a519e94d10fd70f2522',1,1,'{"message":"Which colour?","kind":"model","data":{"seconds":0.0},"run":1,"author":"asker","path":"loop@1/laps@1/asker@1","time":1798000000.0}');
INSERT INTO "events" VALUES('c4c1181528079c479586',1,0,'{"kind":"user","data":{"text":"go"},"run":1,"author":"user","time":1798000000.0}');
INSERT INTO "events" VALUES('c4c1181528079c479586',1,1,'{"output":["a","b"],"run":1,"author":"items","path":"map@1/listed@1/items@1","time":1798000000.0}');
INSERT INTO "events" VALUES('c4c1181528079c479586',1,2,'{"kind":"request","data":{"id":"3830346167c6","kind":"choice","by":"user","title":"Keep a?","choices":["Yes","No"]},"run":1,"author":"confirm","path":"map@1/listed@1/each@1/confirm@1","branch":"map.listed.each.1","forks":["1.0"],"time":1798000000.0}');
INSERT INTO "events" VALUES('c5bf854b959994042c9d',1,0,'{"kind":"user","data":{"text":"go"},"run":1,"author":"user","time":1798000000.0}');
INSERT INTO "events" VALUES('c5bf854b959994042c9d',1,1,'{"route":true,"run":1,"author":"rule","path":"conditional@1/rule@1","time":1798000000.0}');
INSERT INTO "events" VALUES('c5bf854b959994042c9d',1,2,'{"message":"Which colour?","kind":"model","data":{"seconds":0.0},"run":1,"author":"asker","path":"conditional@1/rule@1/asker@1","time":1798000000.0}');
INSERT INTO "events" VALUES('49444349e5a5c0d798fa',1,0,'{"kind":"user","data":{"text":"go"},"run":1,"author":"user","time":1798000000.0}');
INSERT INTO "events" VALUES('49444349e5a5c0d798fa',1,1,'{"route":"x","data":{"seconds":0.0},"run":1,"author":"router","path":"router@1/router@1","time":1798000000.0}');
INSERT INTO "events" VALUES('49444349e5a5c0d798fa',1,2,'{"kind":"model","data":{"seconds":0.0,"calls":[{"id":"call_106a2c4d19b03e78","name":"pay","args":{}}]},"run":1,"author":"x","path":"router@1/router@1/x@1","time":1798000000.0}');
INSERT INTO "events" VALUES('49444349e5a5c0d798fa',1,3,'{"message":"Our staff are checking this. I''ll write as soon as they decide.","kind":"notice","run":1,"time":1798000000.0}');
INSERT INTO "events" VALUES('49444349e5a5c0d798fa',1,4,'{"kind":"request","data":{"id":"567e27a6dcba","kind":"approval","by":"staff","title":"Allow pay?","tool":"pay","args":{}},"run":1,"author":"x","path":"router@1/router@1/x@1","time":1798000000.0}');
CREATE TABLE inbox (
    number INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    conversation TEXT NOT NULL,
    at REAL NOT NULL,
    body TEXT NOT NULL
);
CREATE TABLE links (
    key TEXT PRIMARY KEY,
    conversation TEXT NOT NULL,
    session INTEGER NOT NULL,
    body TEXT NOT NULL
) WITHOUT ROWID;
INSERT INTO "links" VALUES('10b7445b83c8f2e0f93efcd3ef8e02c3','d943adc300add948b274',1,'{"place":{"channel":"test","chat":"user"},"ref":"1"}');
INSERT INTO "links" VALUES('44d3a5319ed0e89f17a0bf5ba5ad8ebd','5a9d3f52630e56e7b148',1,'{"place":{"channel":"test","chat":"staff"},"ref":"2"}');
CREATE TABLE outbox (
    conversation TEXT NOT NULL,
    number INTEGER NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (conversation, number)
) WITHOUT ROWID;
CREATE TABLE seen (key TEXT PRIMARY KEY, at REAL NOT NULL) WITHOUT ROWID;
INSERT INTO "seen" VALUES('0a376e93826965b1f9cbfeca1f23a395',1798000000.0);
INSERT INTO "seen" VALUES('273dfd29473d9116979601aef707539b',1798000000.0);
INSERT INTO "seen" VALUES('447ffd626c5f5b9d504d3c1194cd652d',1798000000.0);
INSERT INTO "seen" VALUES('72ba8bb016c5f717fc3112be9c6c8bc0',1798000000.0);
INSERT INTO "seen" VALUES('72bfc3c3bcf54c955088857646f752e9',1798000000.0);
INSERT INTO "seen" VALUES('7e6a316e87f824758520f91273124f18',1798000000.0);
INSERT INTO "seen" VALUES('86022b395350c9702b6a3b34c5974b1f',1798000000.0);
INSERT INTO "seen" VALUES('b12ca48e78bc6cbce87d385c33e8ba3c',1798000000.0);
INSERT INTO "seen" VALUES('bb77851032e57481e4cad24b8496be54',1798000000.0);
INSERT INTO "seen" VALUES('c6c36c51cd2f253a50cbac499e3db304',1798000000.0);
INSERT INTO "seen" VALUES('f11c93d93b80a96328aa55629cb46de6',1798000000.0);
INSERT INTO "seen" VALUES('f9a85e64c151182e73c7402f9554489d',1798000000.0);
INSERT INTO "seen" VALUES('fbabfe48c16e92cc9e47cb62cff315e5',1798000000.0);
CREATE INDEX conversations_due ON conversations (due) WHERE due IS NOT NULL;
CREATE INDEX conversations_updated ON conversations (updated);
CREATE INDEX conversations_asking ON conversations (started, requests) WHERE requests > 0;
CREATE INDEX ended_sessions_updated ON ended_sessions (updated);
CREATE VIEW sessions AS
SELECT id AS conversation, session, bot, channel, status, started, updated
FROM conversations WHERE started > 0 AND channel != ''
UNION ALL
SELECT * FROM ended_sessions;
CREATE INDEX seen_at ON seen (at);
CREATE INDEX inbox_conversation ON inbox (conversation);
CREATE TRIGGER inbox_seen AFTER INSERT ON inbox
BEGIN
    INSERT OR IGNORE INTO seen VALUES (new.key, new.at);
END;
CREATE INDEX links_conversation ON links (conversation);
COMMIT;
PRAGMA application_id = 1651471475;
PRAGMA user_version = 1;
