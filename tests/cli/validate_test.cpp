#include "base/message.hpp"
#include "cli/places_job.hpp"
#include "harness/meuse.hpp"
#include "harness/vector_file.hpp"

namespace idwgrid::test {

TEST_CASE("validate predicts each point from the others") {
  const PlacesJob job;
  const std::string line = "validate ./in.csv --neighbors 1";
  CHECK(job.table(line) ==
        "x,y,z_observed,z_predicted,z_residual\n0,0,10,20,-10\n1,0,20,10,10\n3,0,40,20,20\n");
  for (const char* scheme : {"", " --folds 3"}) {
    const CPLJSONObject result = job.results(line + scheme)[0];
    CHECK(result.GetString("value") == "z");
    CHECK(result.GetInteger("n") == 3);
    check_columns_agree(
        {result.GetDouble("rmse"), result.GetDouble("mae"), result.GetDouble("bias")},
        {std::sqrt(200.0), 40.0 / 3, 20.0 / 3});
  }
  CHECK(summary(job.run(line + " --json")).GetArray("worst")[0].GetDouble("x") == 3);
}

TEST_CASE("validate ranks the meuse models with gstat's figures") {
  const PlacesJob job;
  job.write("meuse.csv", meuse_table());
  const std::string line = "validate ./meuse.csv --value zinc ";
  const std::string text = job.run(line + "--power 1,2,3").out;
  CHECK_THAT(text, mentions("332.650404"));
  CHECK(text.find("257.545975") < text.find("278.273379"));
  CHECK(text.find("278.273379") < text.find("332.650404"));
  CHECK(job.results(line + "--value lead --power 1,2 --neighbors 8,12,all").Size() == 12);

  const CPLJSONObject best =
      job.results(line + "--power 3,auto,4 --plot ./plot.png -o ./r.gpkg")[0];
  CHECK(best.GetDouble("power") > 3);
  CHECK(best.GetDouble("power") < 4);
  CHECK(contents(job / "plot.png").starts_with("\x89PNG"));

  const std::string folded = job.table(line + "--folds 5 --seed 7");
  CHECK(folded == job.table(line + "--folds 5 --seed 7"));
  CHECK(folded != job.table(line + "--folds 5 --seed 8"));
}

TEST_CASE("validate doesn't score points of weight 0") {
  const PlacesJob job;
  job.write("weighed.csv", "x,y,z,w\n0,0,10,1\n1,0,999,0\n3,0,40,2\n");
  const CPLJSONObject result = job.results("validate ./weighed.csv --weight w")[0];
  CHECK(result.GetInteger("n") == 2);
  check_columns_agree({result.GetDouble("rmse")}, {30});
}

TEST_CASE("validate scores check points") {
  const PlacesJob job;
  job.write("checks.csv", "east,north,height\n3,1,37\n");
  CHECK(job.results("validate ./in.csv --neighbors 1 --against ./checks.csv")[0].GetDouble(
            "bias") == -3);
}

TEST_CASE("validate leaves out whole locations, unless it is told otherwise") {
  const PlacesJob job;
  const std::string rows = "100,200,5\n110,260,6\n130,220,9\n150,250,4\n";
  job.write("twice.csv", "x,y,z\n" + rows + rows);
  const auto rmse = [&](const std::string& options) {
    return job.results("validate ./twice.csv " + options)[0].GetDouble("rmse", -1);
  };
  CHECK(std::abs(rmse("") - 2.948178) < 1e-6);
  CHECK(std::abs(rmse("--folds 4") - 2.948178) < 1e-6);
  CHECK(rmse("--leave-out points") == 0);
}

TEST_CASE("repeated readings mislead neither a fitted power nor a fitted gradient") {
  const PlacesJob job;
  std::string rows;
  for (int i = 0; i < 15; ++i) {
    const int x = i * 37 % 101;
    const int y = i * i * 13 % 89;
    const int height = i * 53 % 40;
    const int trend = x / 10 + i % 3;
    rows += message(x, ',', y, ',', height, ',', trend - height / 2.0, '\n');
  }
  job.write("once.csv", "x,y,h,z\n" + rows);
  job.write("twice.csv", "x,y,h,z\n" + rows + rows);
  for (const auto& [options, key] :
       {std::pair(" --power auto", "power"), std::pair(" --covariate h", "gradient")}) {
    const auto fitted = [&, more = options, name = key](const std::string& file) {
      return job.results("validate " + file + " --value z" + more)[0].GetDouble(name);
    };
    CHECK(fitted("./once.csv") != 0);
    CHECK(std::abs(fitted("./twice.csv") - fitted("./once.csv")) < 1e-6);
  }
}

TEST_CASE("validate finds the tracks, in any order of the rows, and leaves out each whole") {
  const PlacesJob job;
  std::string table = "x,y,track,z\n";
  for (int i = 0; i < 200; ++i) {
    const int point = i * 77 % 200;
    const int track = point / 50;
    table += message(point % 50, ',', 10 * track, ',', track, ',', 3 * track, '\n');
  }
  job.write("tracks.csv", table);
  const std::string line = "validate ./tracks.csv --value z --neighbors 1";
  // The nearest point of another track is always 3 off.
  CHECK(job.results(line)[0].GetDouble("rmse") == 3);
  CHECK(job.results(line + " --leave-out locations")[0].GetDouble("rmse", -1) == 0);
  // A lone track leaves nothing else to predict from.
  CHECK(summary(job.run(line + " --json --where track=1")).GetString("scheme") == "leave-one-out");
}

TEST_CASE("validate leaves out whole contours, also where their vertices are used") {
  const PlacesJob job;
  job.write("lines.json",
            geojson({{"LINESTRING (500000 0, 500001 0, 500002 0)", R"("elev": 10)"},
                     {"LINESTRING (500000 9, 500001 9, 500002 9)", R"("elev": 15)"}}));
  for (const std::string more : {"", " --line-spacing none"})
    check_columns_agree(
        {job.results("validate ./lines.json --value elev" + more)[0].GetDouble("rmse")}, {5});
}

TEST_CASE("models rank on the points that all of them predict") {
  const PlacesJob job;
  // Within 1, the first two points predict each other. Within 9 they get 22 and 16.
  const CPLJSONArray results = job.results("validate ./in.csv --radius 1,9");
  CHECK(results[0].GetDouble("radius") == 9);
  check_columns_agree({results[0].GetDouble("rmse"), results[1].GetDouble("rmse")},
                      {std::sqrt(80.0), 10});
  CHECK(results[0].GetInteger("n") == 2);
  CHECK(results[0].GetInteger("predicted") == 3);
  CHECK_THAT(job.run("validate ./in.csv --radius 1").err, mentions("1 of 3 points got no"));
}

TEST_CASE("check points that are also inputs stop the job") {
  const PlacesJob job;
  job.write("checks.csv", "x,y,z\n3,0,40\n0,1,14\n");
  const std::string line = "validate ./in.csv --neighbors 1 --against ./checks.csv";
  job.check_refused(line, 1, "1 of the 2 check points are also inputs");
  CHECK(job.results(line + " --leave-out points")[0].GetDouble("mae") == 2);
  CHECK(job.results(line + " --where x<3")[0].GetDouble("mae") == 12);
  // A new reading at an old location is a fair test.
  job.write("checks.csv", "x,y,z\n3,0,41\n");
  CHECK(job.results(line)[0].GetDouble("mae") == 1);
}

TEST_CASE("validate refuses what makes no sense") {
  const PlacesJob job;
  job.check_refused("validate ./in.csv --folds 1", 2, "--folds");
  job.check_refused("validate ./in.csv --folds 4", 2, "3 points");
  job.check_refused("validate ./in.csv --seed 4", 2, "--folds");
  job.check_refused("validate ./in.csv --folds 2 --against ./in.csv", 2, "Keep one");
  job.check_refused("validate ./in.csv --power 1,,2", 2, "--power");
  job.check_refused("validate ./in.csv -o ./in.csv --overwrite", 2, "is the input");
  job.check_refused("validate ./in.csv --radius 0.5 -o ./out.csv", 1, "no point could");
}

TEST_CASE("validate gives gstat's residuals", "[.data]") {
  const PlacesJob job;
  job.write("meuse.csv", meuse_table());
  for (const std::string power : {"1", "2", "3"}) {
    check_columns_agree(
        csv_column(job.table("validate ./meuse.csv --value zinc --power " + power), 4),
        csv_column(contents(data_file("gstat/meuse_zinc_loocv_idp" + power + ".csv")), 4));
  }
  const Words files{data_file("tables/sic97_train.csv"), "--against",
                    data_file("tables/sic97_test.csv")};
  CHECK_THAT(job.run("validate", files).out, mentions("68.728540"));
  check_columns_agree(csv_column(job.table("validate", files), 4),
                      csv_column(contents(data_file("gstat/sic97_test_idp2.csv")), 4));
}

}  // namespace idwgrid::test
